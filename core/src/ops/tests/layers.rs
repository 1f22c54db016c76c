//! Softmax, norms, losses, convolution, pooling, attention and optimisers.

use super::oracle::after;
use crate::{
    Adam, AdamOptions, Attention, ClassLoss, Conv, MarginLoss, Optimizer, Pool, Reduce, Result,
    Sgd, SgdOptions, Tensor, clip_grad_norm, hinge, scaled_dot_product_attention,
};

cases!(smooth norms(a, v, w, s, m, cube, image, kernel) {
    "cube.softmax(1)" => cube.softmax(1);
    "(m * 400).log_softmax(0)" => (m * 400)?.log_softmax(0);
    "s.softmax(0)" => s.softmax(0);
    "F.layer_norm(a, (3,), w, v)" => a.layer_norm(&[3], Some(w), Some(v), 1e-5);
    "F.layer_norm(cube, (3, 4), None, m)" => cube.layer_norm(&[3, 4], None, Some(m), 1e-5);
    "F.layer_norm(v, (3,), w)" => v.layer_norm(&[3], Some(w), None, 1e-5);
    "F.rms_norm(a, (3,), w, 0.1)" => a.rms_norm(&[3], Some(w), 0.1);
    "F.batch_norm(cube, None, None, w, v, True)" =>
        cube.batch_norm(None, Some(w), Some(v), true, 0.1, 1e-5);
    "F.batch_norm(m, None, None, training=True)" => m.batch_norm(None, None, None, true, 0.1, 1e-5);
    "F.group_norm(image, 1, w[1:], v[1:])" =>
        image.group_norm(1, Some(&w.get(1..)?), Some(&v.get(1..)?), 1e-5);
    "F.group_norm(kernel[:1], 2, w[1:])" =>
        kernel.get(..1)?.group_norm(2, Some(&w.get(1..)?), None, 1e-5);
});

cases!(kinked running_statistics(v, w, cube) {
    "F.batch_norm(cube, v.detach(), w.detach(), v, w)" =>
        cube.batch_norm(Some((&v.detach(), &w.detach())), Some(v), Some(w), false, 0.1, 1e-5);
    "after(w.detach().repeat(2, 1), 'F.batch_norm(cube, *x, training=True, momentum=0.3)')" =>
        after(&w.detach().repeat(&[2, 1])?, |x| {
            let running = (&x.get(0)?, &x.get(1)?);
            cube.batch_norm(Some(running), None, None, true, 0.3, 1e-5).map(drop)
        });
});

cases!(smooth losses(a, b, p, v, m, cube, i, k) {
    "F.mse_loss(a, b)" => a.mse_loss(b, Reduce::Mean);
    "F.l1_loss(a, b, reduction='sum')" => a.l1_loss(b, Reduce::Sum);
    "F.smooth_l1_loss(a, b, reduction='none', beta=1.5)" => a.smooth_l1_loss(b, 1.5, Reduce::None);
    "F.binary_cross_entropy(a.sigmoid(), p)" => a.sigmoid()?.binary_cross_entropy(p, Reduce::Mean);
    "F.binary_cross_entropy_with_logits(a, p)" =>
        a.binary_cross_entropy_with_logits(p, None, Reduce::Mean);
    "F.kl_div(a, p, reduction='sum')" => a.kl_div(p, Reduce::Sum);
    "F.cross_entropy(m, i)" => m.cross_entropy(i, Reduce::Mean);
    "F.cross_entropy(v, k[0])" => v.cross_entropy(&k.get(0)?, Reduce::Mean);
    "F.cross_entropy(cube, k.repeat(2, 2), reduction='none')" =>
        cube.cross_entropy(&k.repeat(&[2, 2])?, Reduce::None);
    "F.cross_entropy(m, i * -50)" =>
        m.cross_entropy(&(i * -50)?, ClassLoss::default().ignore_index(-100));
    "F.cross_entropy(a, p, label_smoothing=0.1)" =>
        a.cross_entropy(p, ClassLoss::default().label_smoothing(0.1));
    "F.nll_loss(m, i, reduction='sum')" => m.nll_loss(i, Reduce::Sum);
    "F.multi_margin_loss(m, i)" => m.multi_margin_loss(i, Reduce::Mean);
    "F.multi_margin_loss(m, i, p=2, margin=2, reduction='none')" =>
        m.multi_margin_loss(i, MarginLoss::from(Reduce::None).squared(true).margin(2.0));
    "4 * F.multi_margin_loss(m, i, reduction='none')" => hinge(m, i, 1.0, 1);
    "3 * F.multi_margin_loss(m.t(), k.repeat(2), margin=0.5, reduction='none')" =>
        hinge(m, &k.repeat(&[2])?, 0.5, 0);
    "3 * F.multi_margin_loss(v, k[1])" => hinge(v, &k.get(1)?, 1.0, 0);
});

cases!(kinked weighted_losses(a, p, w, m, i, k) {
    "F.cross_entropy(a, k, w.detach())" =>
        a.cross_entropy(k, ClassLoss::default().weight(w.detach()));
    "F.cross_entropy(m[:, 1:], i, w.detach(), ignore_index=0, label_smoothing=0.2)" => {
        let options = ClassLoss::default().weight(w.detach()).ignore_index(0).label_smoothing(0.2);
        m.get((.., 1..))?.cross_entropy(i, options)
    };
    "F.nll_loss(a, k * 0, ignore_index=0)" =>
        a.nll_loss(&(k * 0)?, ClassLoss::default().ignore_index(0));
    "F.multi_margin_loss(a, k, weight=w.detach())" =>
        a.multi_margin_loss(k, MarginLoss::default().weight(w.detach()));
    "F.binary_cross_entropy_with_logits(a, p, pos_weight=w.detach())" =>
        a.binary_cross_entropy_with_logits(p, Some(&w.detach()), Reduce::Mean);
});

cases!(smooth windows(v, cube, image, kernel) {
    "F.conv2d(image, kernel, v[1:], padding=1)" =>
        image.conv2d(kernel, Some(&v.get(1..)?), &Conv::default().padding([1, 1]));
    "F.conv2d(image[0], kernel[:, :1], None, (2, 1), (1, 2), (1, 2), 2)" => {
        let options = Conv::default().stride([2, 1]).padding([1, 2]).dilation([1, 2]);
        image.get(0)?.conv2d(&kernel.get((.., ..1))?, None, &options.groups(2))
    };
    "F.conv1d(image[0, :, :3], cube, stride=2, padding=2)" =>
        image.get((0, .., ..3))?
            .conv1d(cube, None, &Conv::default().stride([2, 2]).padding([2, 2]));
    "F.conv_transpose2d(image, kernel, v[1:], 2, 1, (1, 0))" => {
        let options = Conv::default().stride([2, 2]).padding([1, 1]).output_padding([1, 0]);
        image.conv_transpose2d(kernel, Some(&v.get(1..)?), &options)
    };
    "F.max_pool2d(image, 2)" => image.max_pool2d([2, 2], &Pool::default());
    "F.max_pool2d(image, 3, 2, 1, ceil_mode=True)" =>
        image.max_pool2d([3, 3], &Pool::default().stride([2, 2]).padding([1, 1]).ceil_mode(true));
    "F.avg_pool2d(image, 3, 2, 1, ceil_mode=True)" =>
        image.avg_pool2d([3, 3], &Pool::default().stride([2, 2]).padding([1, 1]).ceil_mode(true));
    "F.avg_pool2d(image, 2, padding=1, count_include_pad=False)" =>
        image.avg_pool2d([2, 2], &Pool::default().padding([1, 1]).count_padding(false));
    "F.adaptive_avg_pool2d(image, (2, 3))" => image.adaptive_avg_pool2d([2, 3]);
});

fn attend(query: &Tensor, keys: &Tensor, options: &Attention) -> Result<Tensor> {
    scaled_dot_product_attention(query, keys, &keys.sin()?, options, None)
}

cases!(smooth attention(a, m, cube) {
    "F.scaled_dot_product_attention(cube[:, :2], m, m.sin(), is_causal=True)" =>
        attend(&cube.get((.., ..2))?, m, &Attention::default().causal(true));
    "F.scaled_dot_product_attention(m[1:], cube, cube.sin(), a, scale=2)" =>
        attend(&m.get(1..)?, cube, &Attention::default().mask(a.clone()).scale(2.0));
    "F.scaled_dot_product_attention(m[1:], cube, cube.sin(), a > 1.8)" =>
        attend(&m.get(1..)?, cube, &Attention::default().mask(a.gt(1.8)?));
});

/// `x` after three steps on the loss `sum(x³)`, with gradients clipped to the norm `limit`.
fn descend(x: &Tensor, mut optimizer: impl Optimizer, limit: f64) -> Result<Tensor> {
    for _ in 0..3 {
        x.pow(3)?.sum(..)?.backward()?;
        clip_grad_norm(&[x], limit, 2.0)?;
        optimizer.step()?;
        optimizer.zero_grad()?;
    }
    Ok(x.detach())
}

cases!(kinked optimisers(a) {
    "descend(torch.optim.SGD([a], 0.1), 2)" =>
        descend(a, Sgd::new([a], SgdOptions::default().learning_rate(0.1)), 2.0);
    "descend(torch.optim.SGD([a], momentum=0.9, dampening=0.2, weight_decay=3), 99)" => {
        let options = SgdOptions::default().momentum(0.9).dampening(0.2).weight_decay(3.0);
        descend(a, Sgd::new([a], options), 99.0)
    };
    "descend(torch.optim.SGD([a], momentum=0.9, nesterov=True), 99)" =>
        descend(a, Sgd::new([a], SgdOptions::default().momentum(0.9).nesterov(true)), 99.0);
    "descend(torch.optim.Adam([a], 0.1, weight_decay=2), 99)" => {
        let options = AdamOptions::default().learning_rate(0.1).weight_decay(2.0);
        descend(a, Adam::new([a], options), 99.0)
    };
    "descend(torch.optim.AdamW([a], 0.1, (0.5, 0.9)), 99)" =>
        descend(a, Adam::new([a], AdamOptions::adamw().learning_rate(0.1).betas((0.5, 0.9))), 99.0);
});

cases!(named grad_fn_names(a, b, p, v, w, m, cube, image, kernel, i) {
    "a + 2" => a + 2;
    "1 - a" => 1 - a;
    "a * b" => a * b;
    "a / 2" => a / 2;
    "a ** 2" => a.pow(2);
    "b.relu()" => b.relu();
    "a.sum()" => a.sum(..);
    "a.mean(0)" => a.mean(0);
    "a.max()" => a.max(..);
    "a.float()" => a.to_dtype(crate::DType::F32);
    "a.t()" => a.t();
    "a.view(6)" => a.view([6]);
    "a[0]" => a.get(0);
    "a[:, 1:]" => a.get((.., 1..));
    "m[i]" => m.get(i);
    "torch.stack([a, b])" => Tensor::stack(&[a, b], 0);
    "m.chunk(2)[0]" => Ok(m.chunk(2, 0)?.remove(0));
    "b @ m" => b.matmul(m);
    "w @ v" => w.matmul(v);
    "F.linear(m, cube[0], v)" => m.linear(&cube.get(0)?, Some(v));
    "F.linear(v, a, w[1:])" => v.linear(a, Some(&w.get(1..)?));
    "a.softmax(1)" => a.softmax(1);
    "F.mse_loss(a, p)" => a.mse_loss(p, Reduce::Mean);
    "F.cross_entropy(m, i // 2)" => m.cross_entropy(&i.floor_divide(2)?, Reduce::Mean);
    "F.embedding(i, m)" => m.embedding(i, None);
    "F.conv2d(image, kernel)" => image.conv2d(kernel, None, &Conv::default());
    "after(a, 'x *= b')" => after(a, |x| x.mul_(b).map(drop));
    "after(a, 'x[0] = 1')" => after(a, |x| x.set(0, 1).map(drop));
});
