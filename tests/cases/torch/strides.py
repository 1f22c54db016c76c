"""Whatever the layout of an operand, a result has PyTorch's order of axes, and is a view or a copy as in PyTorch."""

import torch
import torch.nn.functional as F
from torch import nn

numbers = torch.arange(240.0).remainder(17).div(17).add(0.01)
OPERANDS = [
    numbers.view(2, 4, 6, 5),
    numbers.view(2, 6, 5, 4).permute(0, 3, 1, 2),
    numbers.view(2, 4, 5, 6).mT,
    numbers.view(5, 6, 4, 2).permute(3, 2, 1, 0),
    numbers.repeat(2).view(2, 12, 5, 4)[:, ::2].permute(0, 3, 1, 2),
]
w, c, i = torch.ones(4, 4, 3, 3), torch.ones(2, 4, 6, 5), torch.tensor([1, 0])


def layout(result, x):
    """The axes from the outermost in. The strides of those of size 1 mean nothing."""
    axes = sorted((axis for axis in range(result.ndim) if result.shape[axis] > 1), key=result.stride)
    is_view = result.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()
    return ("view" if is_view else "copy") + "".join(str(axis) for axis in axes[::-1])


for text in """
    x.abs() x+c c+x x*c[0,0] c[0,0]*x 2-x x>0 x.long() x.clone() torch.ones_like(x) torch.rand_like(x)
    torch.randn_like(x) torch.randint_like(x,3) torch.tensor(x) x.to(torch.half) x.to(copy=True)
    x.type(torch.DoubleTensor) x.clamp(0,1) torch.where(x>0,x,0) torch.where(c>0,x,0) x.where(c>0,0)
    x.masked_fill(x>0,1) x.tril() x.flip(0) x.roll(1,0) x.roll(1,2) x.roll(1) x.rot90() x.rot90(0) x.softmax(1)
    x.log_softmax(1) x.cumsum(1) x.cumprod(1) x.cummax(1)[0] x.logcumsumexp(1) x.sort(1)[0] x.sort(1)[1]
    x.argsort(2) x.topk(2,1)[0] x.sum(1) x.mean(2,True) x.max(1)[0] x.argmax(1) x.std(0) x.norm(dim=1)
    x.median(1)[0] x.logsumexp(1) x.any(1) x.diff() x.diff(0) x[i] x[:,i] x[:,:,i] x[...,i] x[:,i,i] x[i,:,i]
    x[True] x[x>0] x.index_select(1,i) x.gather(1,(x*0).long()) x.scatter(1,(c*0).long(),1)
    x.scatter_add(1,(c*0).long(),c) x.index_add(0,i,c) x.index_copy(0,i,c) x.index_fill(0,i,1) x.index_put((i,),c)
    x.masked_scatter(c>0,c) x.scatter_reduce(1,(c*0).long(),c,"amax") x.take_along_dim((x*0).long(),1)
    torch.cat([x,x]) torch.cat([x,x],1) torch.cat([x,c]) torch.stack([x,x]) torch.stack([x[0],x[1]])
    torch.stack([x[:,0],x[:,1]],1) torch.stack([x,x],-1) x.repeat(1,2,1,1) x.repeat_interleave(2,1) x.tile(2)
    x.ravel() x.flatten(2) x.reshape(2,-1) x@x.mT torch.einsum("abcd->dcba",x)
    torch.einsum("abcd,abed->abce",x,x) torch.einsum("abcd,abed->aceb",x,x)
    torch.einsum("abcd,de->aebc",x,c[0,0,:5]) torch.einsum("abcd,abed->abec",x,x) torch.einsum("abcd->ca",x)
    torch.tensordot(x,c[0,0,:5],1) torch.outer(x[0,0,0],x[0,0,0]) x[...,:3].cross(x[...,:3],-1) x.addcmul(x,x)
    x.lerp(c,.5) x.maximum(c) x.frac() x.hypot(x) x.sinc() x.lgamma() x.digamma() x.fmax(x) x.heaviside(x) x.logit()
    x.nan_to_num() x.isclose(x) torch.isin(x,i) torch.bucketize(x,c[0,0,0]) torch.bernoulli(x*0) torch.normal(x,1)
    x.diag_embed() x[0,0].diag() x[0,0,:5].matrix_power(0) x[0,0,:5].matrix_power(1)
    (x[0,0,:5]+torch.eye(5)*9).inverse() F.relu(x) F.gelu(x) F.silu(x) F.prelu(x,w[0,0,0,:1]) F.glu(x,1)
    F.softplus(x) F.hardshrink(x) F.softshrink(x) F.threshold(x,0,0) F.logsigmoid(x) F.dropout(x) F.dropout(x,0.)
    F.dropout2d(x) F.normalize(x) F.linear(x,c[0,0]) F.layer_norm(x,(5,)) F.rms_norm(x,(5,))
    F.batch_norm(x,None,None,training=True) F.group_norm(x,2) F.instance_norm(x) F.local_response_norm(x,2)
    F.conv2d(x,w) F.conv2d(c,w.contiguous(memory_format=torch.channels_last)) F.conv2d(x[0],w)
    F.conv1d(x[0],torch.ones(2,6,1)) F.conv_transpose2d(x,w) F.conv_transpose1d(x[0],torch.ones(6,2,2))
    F.conv3d(x[:,:,None],w[:,:,None]) F.max_pool2d(x,2) F.max_pool2d(x,2,return_indices=True)[1] F.avg_pool2d(x,2)
    F.max_pool1d(x[0],2) F.adaptive_avg_pool2d(x,2) F.adaptive_avg_pool2d(x,(6,5)) F.adaptive_max_pool2d(x,2)
    F.max_pool2d(x,1) F.avg_pool2d(x,1) F.interpolate(x,scale_factor=2) F.interpolate(x,size=(6,5))
    F.interpolate(x,size=(6,5),mode="bilinear") F.interpolate(x,scale_factor=2,mode="bicubic") F.pad(x,(1,1))
    F.pad(x,(0,0)) F.pad(x,(-1,0)) F.pad(x,(1,1,1,1),"reflect") F.pad(x,(1,1,1,1),"replicate")
    F.pad(x,(1,1,1,1),"circular") F.pad(x,(0,0,0,0),"circular") F.pixel_shuffle(x,2) F.pixel_shuffle(x,1)
    F.pixel_unshuffle(x,1) F.unfold(x,1) F.unfold(x,2) F.fold(x.flatten(2),(6,5),1)
    F.grid_sample(x,x[...,:2],align_corners=True) F.embedding((x*2).long(),c[0,0]) F.one_hot((x*2).long(),3)
    F.scaled_dot_product_attention(x,x,x)
    F.scaled_dot_product_attention(x.contiguous().transpose(1,2),c.transpose(1,2),c.transpose(1,2))
    F.mse_loss(x,c,reduction="none") F.l1_loss(x,c,reduction="none") F.binary_cross_entropy(x,c,reduction="none")
    F.binary_cross_entropy_with_logits(x,c,reduction="none") F.cross_entropy(x,(x[:,0]*0).long(),reduction="none")
    F.kl_div(x,c,reduction="none") F.cosine_similarity(x,x) F.gumbel_softmax(x)
    nn.LSTM(5,3,batch_first=True)(x[0])[0] nn.MultiheadAttention(5,1,batch_first=True)(x[0],x[0],x[0])[0]
    nn.MultiheadAttention(5,1)(x[0],x[0],x[0])[0] nn.TransformerEncoderLayer(5,1,4,batch_first=True)(x[0])
    nn.utils.rnn.pad_sequence(list(x)) x.contiguous(memory_format=torch.channels_last)
    x.to(memory_format=torch.channels_last) x.to(memory_format=torch.contiguous_format)
    x.clone(memory_format=torch.channels_last) torch.empty_like(x,memory_format=torch.contiguous_format)
    torch.empty(2,4,6,5,memory_format=torch.channels_last) x.sum(()) x.mean(1,True).mean(1,True)
    x.squeeze().unsqueeze(0) x.real x.view(torch.int32) x.double().float() x.float() x.unique(dim=0)
    x.quantile(.5,1) x.kthvalue(1,1)[0] x.mode(1)[0] x.nonzero() x.round(decimals=1) x.clamp_min(c) x.prod(1)
    x[:1].prod(0) x[:1].cumprod(0) x[:1].softmax(0) x[:1].sort(0)[0] x[:1].median(0)[0] x[:1].mean(0)
    x[:1].norm(dim=0) x[:1].logcumsumexp(0) x[:1].cummax(0)[0] torch.block_diag(x[0,0])
    torch.cartesian_prod(x[0,0,0]) torch.hstack([x]) x.take(i) x.masked_select(c>0) x[0,0].cov() x.new_tensor(x)
""".split():
    print(text, *[layout(eval(text, globals(), {"x": x}), x) for x in OPERANDS])
