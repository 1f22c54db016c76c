"""The in-place and functional forms of what other cases use as methods and layers."""
# tolerance: rel=2e-4 abs=1e-4
import torch
import torch.nn.functional as F
from _show import brief
from torch import Tensor, amp, random, special
from torch.nn import init


def each(owner, names, *operands, **settings):
    """One line for all. The results are joined before they are read, so that they fuse."""
    results = []
    for name in names.split():
        target = operands[0].clone()
        results.append(getattr(owner, name)(target, *operands[1:], **settings))
        assert (results[-1] is target) == (name.endswith("_") or owner is init), name
    joined = torch.cat([result.reshape(-1).float() for result in results]).cpu()
    parts = joined.split([result.numel() for result in results])
    print(*[f"{name}{list(it.shape)} {brief(part)}" for name, it, part in zip(names.split(), results, parts)], sep=" | ")


x, y, n, m = torch.tensor([0.3]), torch.tensor([-1.7]), torch.tensor([6]), torch.tensor([2])
each(Tensor, """acos_ arccos_ arcsin_ arcsinh_ arctan_ arctanh_ asin_ asinh_ atan_ atanh_ cos_ cosh_ erf_ erfc_ erfinv_ exp_
     exp2_ expm1_ log_ log10_ log1p_ log2_ logit_ rsqrt rsqrt_ sigmoid_ sin_ sinh_ sqrt_ tan_ tanh_""", x)
each(Tensor, """abs_ absolute_ ceil ceil_ floor floor_ nan_to_num_ negative negative_ reciprocal reciprocal_ round_ sgn sgn_
     sign sign_ square square_ trunc trunc_""", y)
each(Tensor, """arctan2_ atan2_ clamp_max_ clamp_min_ clip_ div_ divide divide_ floor_divide_ fmod_ multiply_ remainder
     remainder_ sub_ subtract_ true_divide_ xlogy_ isclose""", y, x)
each(Tensor, """bitwise_and_ bitwise_left_shift_ bitwise_or_ bitwise_right_shift_ bitwise_xor_ eq_ ge_ greater_ greater_equal_
     gt_ le_ less_ less_equal_ logical_and_ logical_or_ logical_xor_ lt_ ne_ not_equal_ pow_""", n, m)
each(Tensor, "acosh_ arccosh_", -y)
each(Tensor, "bitwise_not_ logical_not_", n)
each(special, "erf erfc erfinv exp2 expm1 log1p logit", x)
each(F, """celu elu hardshrink hardsigmoid hardswish hardtanh logsigmoid mish relu relu6 selu sigmoid softsign tanh
     tanhshrink""", y)

a, b = torch.tensor([[0.5, -1.0], [2.0, 0.25]]), torch.tensor([[1.5, 0.5], [-0.5, 1.0]])
at, sign = torch.tensor([1, 0]), torch.tensor([1.0, -1.0])
each(Tensor, "tril_ triu_ squeeze_", a)
each(Tensor, "addmm_", a, a, b)
each(Tensor, "lerp_", a, b, 0.25)
each(Tensor, "scatter_ scatter_add_", a, 0, at[None], b)
each(special, "log_softmax logsumexp softmax", a, 1)
each(F, "binary_cross_entropy_with_logits huber_loss l1_loss smooth_l1_loss soft_margin_loss cosine_similarity pairwise_distance linear", a, b)
each(F, "gaussian_nll_loss triplet_margin_loss", a, b, b.abs())
each(F, "dropout dropout1d dropout2d dropout3d", a[None], 1.0)
line, image, volume = a[None], a[None, None], a[None, None, None]
each(F, "adaptive_avg_pool1d avg_pool1d", line, 2)
each(F, "adaptive_avg_pool2d avg_pool2d pixel_unshuffle unfold upsample upsample_bilinear upsample_nearest local_response_norm", image, 2)
each(F, "adaptive_avg_pool3d avg_pool3d max_pool3d", volume, 1)
results = [
    a[0].clone().addmv_(a, sign), line.clone().baddbmm_(line, line), a.clone().index_copy_(0, at, b), a.clone().index_fill_(0, at[:1], 9),
    a.clone().index_put_((a > 0,), x, True), a.clone().transpose_(0, 1), torch.concat([a, b]), a.tile(2), torch.eye(2), a.cov(),
    a.masked_scatter(a > 0, b), torch.linalg.matmul(a, b), a.matmul(b), a.diagonal(), torch.ones(2).bernoulli(), torch.atleast_3d(a),
    torch.cosine_similarity(a, b), torch.pairwise_distance(a, b), special.xlogy(x, x), torch.real(torch.complex(a, b)), a.real,
    F.conv1d(line, line), F.conv_transpose1d(line, line.permute(1, 0, 2)), F.conv3d(volume, volume), F.bilinear(a, b, line),
    F.cosine_embedding_loss(a, b, sign), F.hinge_embedding_loss(a[0], sign), F.margin_ranking_loss(a[0], b[0], sign),
    F.kl_div(a, b.abs(), reduction="sum"), F.embedding_bag(at[None], a), F.group_norm(line, 1), F.instance_norm(line),
    F.rms_norm(a, [2]), F.pixel_shuffle(a.view(4, 1, 1), 2), F.softmin(a, 0), F.threshold(a, 0.3, 7),
]
print(*map(brief, results), sep=" | ")

torch.manual_seed(0)
each(init, "kaiming_normal kaiming_uniform normal orthogonal uniform uniform_ xavier_normal xavier_uniform", a)
each(init, "constant constant_", a, 3)
random.set_rng_state(random.get_rng_state())
print(random.initial_seed(), torch.e, torch.pi, torch.nan, torch.strided, a.get_device(), a.is_cpu, a.is_cuda)
# Without a GPU, PyTorch has nowhere to pin memory.
print(a.share_memory_() is a, (a.pin_memory() if torch.cuda.is_available() else a).shape)
torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = True
with amp.autocast("cpu"):
    print(torch.is_autocast_enabled("cpu"), torch.backends.cuda.matmul.allow_tf32)
