//! Views, joins, reductions, products, indexing and writes.

use super::oracle::after;
use crate::Index::{self, Ellipsis, NewAxis};
use crate::ScatterReduce::{Max, Mean, Min, Sum};
use crate::{Axes, DType, Tensor};

fn every(step: i64) -> Index {
    let (start, end) = (None, None);
    Index::Slice { start, end, step }
}

cases!(smooth views(a, v, s, m, cube) {
    "cube.view(4, -1)" => cube.view([4, -1]);
    "cube[:, 1:].view(2, 8)" => cube.narrow(1, 1, 2)?.view([2, 8]);
    "cube.transpose(0, 2).reshape(6, 4)" => cube.transpose(0, 2)?.reshape([6, 4]);
    "cube.permute(2, 0, 1).flatten(1)" => cube.permute(&[2, 0, 1])?.flatten(1, -1);
    "cube.movedim(0, -1).unflatten(1, (2, -1))" => cube.movedim(0, -1)?.unflatten(1, [2, -1]);
    "v[:, None].expand(2, -1, 2)" => v.unsqueeze(1)?.expand([2, -1, 2]);
    "a[:1, None].squeeze()" => a.get((..1, NewAxis))?.squeeze(..);
    "s.flatten()" => s.flatten(0, -1);
    "a.t().contiguous().view(2, 3)" => a.t()?.contiguous()?.view([2, 3]);
    "m.unfold(1, 2, 1)" => m.unfold(1, 2, 1);
    "m.unfold(0, 2, 1).unfold(1, 3, 1)" => m.unfold(0, 2, 1)?.unfold(1, 3, 1);
    "cube.diagonal(1, 1, 2)" => cube.diagonal(1, 1, 2);
    "m.diagonal(-2)" => m.diagonal(-2, 0, 1);
    "m.tril(-1) + m.triu(2)" => m.tril(-1)? + m.triu(2);
});

cases!(smooth joins(a, b, v, m, cube) {
    "torch.cat([a, b[:, :0], cube[0, :2], a], -1)" =>
        Tensor::cat(&[a, &b.get((.., ..0))?, &cube.get((0, ..2))?, a], -1);
    "torch.stack([a, b], 1)" => Tensor::stack(&[a, b], 1);
    "m.split(3, 1)[1]" => Ok(m.split(3, 1)?.remove(1));
    "torch.cat(m.chunk(3, 1)[::-1])" =>
        Tensor::cat(&m.chunk(3, 1)?.iter().rev().collect::<Vec<_>>(), 0);
    "m.tensor_split([1, -1], 1)[1]" => Ok(m.tensor_split(&[1, -1], 1)?.remove(1));
    "m.tensor_split(3, 1)[1]" => Ok(m.tensor_split_evenly(3, 1)?.remove(1));
    "torch.stack(cube.unbind(1))" => Tensor::stack(&cube.unbind(1)?, 0);
    "v.repeat(2, 2)" => v.repeat(&[2, 2]);
    "a.t().repeat_interleave(2, 0)" => a.t()?.repeat_interleave(2, 0);
    "cube.flip(0, 2)" => cube.flip([0, 2]);
    "m.roll(-5, 1)" => m.roll(-5, 1);
    "F.pad(m, (1, -2, -1, 2), value=0.5)" => m.pad(&[(1, -2), (-1, 2)], 0.5);
});

cases!(smooth reductions(a, s, m, cube) {
    "cube.sum((0, -1))" => cube.sum([0, -1]);
    "cube.mean(1, keepdim=True)" => cube.mean(Axes::keep(1));
    "s.sum(0) + s.cumsum(-1)" => s.sum(0)? + s.cumsum(-1);
    "m.prod(1)" => m.prod(1);
    "cube.amax((0, 2))" => cube.max([0, 2]);
    "m.min()" => m.min(..);
    "cube.max(1).values" => Ok(cube.max_with_index(1)?.0);
    "m.t().argmin()" => m.t()?.argmin(..);
    "m.var(1)" => m.var(1, 1.0);
    "m.std(correction=0)" => m.std(.., 0.0);
    "cube.logsumexp(1)" => cube.logsumexp(1);
    "m.norm()" => m.norm(2.0, ..);
    "m.norm(3, 0)" => m.norm(3.0, 0);
    "m.norm(torch.inf, 1)" => m.norm(f64::INFINITY, 1);
    "cube.cumsum(1)" => cube.cumsum(1);
    "m.cumprod(1)" => m.cumprod(1);
    "m.sort(0).values" => Ok(m.sort(0, false)?.0);
    "m.topk(2).values" => Ok(m.topk(2, -1, true)?.0);
    "m.topk(1, 0, False).indices" => Ok(m.topk(1, 0, false)?.1);
    "(a > 0).sum(1)" => a.gt(0)?.sum(1);
    "(a > 0).any(0) ^ (a > 0).all(0)" => a.gt(0)?.any(0)?.bitwise_xor(a.gt(0)?.all(0)?);
});

cases!(kinked awkward_reductions(a, odd) {
    "odd[:6].max()" => odd.get(..6)?.max(..);
    "odd.max()" => odd.max(..);
    "odd[:6].max(0).values" => Ok(odd.get(..6)?.max_with_index(0)?.0);
    "odd.view(2, 4).argmax(1)" => odd.view([2, 4])?.argmax(1);
    "odd.argsort(descending=True, stable=True)" => odd.argsort(0, true);
    "odd[1:3].prod() + odd[1:5].prod()" => odd.get(1..3)?.prod(..)? + odd.get(1..5)?.prod(..);
    "odd[1:6].cumprod(0)" => odd.get(1..6)?.cumprod(0);
    "odd[2:4].norm() + odd[4:6].std()" =>
        odd.get(2..4)?.norm(2.0, ..)? + odd.get(4..6)?.std(.., 1.0);
    "odd.detach()[:, None].logsumexp(1)" => odd.detach().unsqueeze(1)?.logsumexp(1);
    "a[:, :0].sum(1) + a[:, :0].prod(1)" => a.get((.., ..0))?.sum(1)? + a.get((.., ..0))?.prod(1);
    "a[:0].mean()" => a.get(..0)?.mean(..);
    "(a[:0] > 0).all(0)" => a.get(..0)?.gt(0)?.all(0);
});

cases!(smooth products(a, b, v, w, m, cube, image, i) {
    "a @ m" => a.matmul(m);
    "a @ b.t()" => a.matmul(&b.t()?);
    "v @ w" => v.matmul(w);
    "a @ v" => a.matmul(v);
    "v @ cube" => v.matmul(cube);
    "cube @ m.t()" => cube.matmul(&m.t()?);
    "a @ cube" => a.matmul(cube);
    "cube.mT @ cube" => cube.transpose(1, 2)?.matmul(cube);
    "cube[:, None] @ image[0]" => cube.unsqueeze(1)?.matmul(&image.get(0)?);
    "a[:, :0] @ m[:0]" => a.get((.., ..0))?.matmul(&m.get(..0)?);
    "(a * 9).long() @ i" => (a * 9)?.to_dtype(DType::I64)?.matmul(i);
    "F.linear(cube, m, v)" => cube.linear(m, Some(v));
    "F.linear(v, a)" => v.linear(a, None);
});

cases!(smooth gathers(a, b, v, s, m, cube, i, k) {
    "cube.index_select(1, i)" => cube.index_select(1, i);
    "m.t().index_select(0, (i + 1).int())" =>
        m.t()?.index_select(0, &(i + 1)?.to_dtype(DType::I32)?);
    "m.index_select(0, i[:0])" => m.index_select(0, &i.get(..0)?);
    "F.embedding(i.expand(2, 3), m)" => m.embedding(&i.expand([2, 3])?, None);
    "a.index_add(1, i, b)" => a.index_add(1, i, b);
    "a.index_copy(1, k, b[:, 1:])" => a.index_copy(1, k, b.get((.., 1..))?);
    "a.index_fill(1, i, 4)" => a.index_copy(1, i, 4);
    "m.gather(1, i[:, None])" => m.gather(1, &i.unsqueeze(1)?);
    "m.gather(0, i.expand(4, 3))" => m.gather(0, &i.expand([4, 3])?);
    "s.gather(0, k[1])" => s.gather(0, &k.get(1)?);
    "m.scatter(1, k.expand(2, 2), a[:, 1:])" => m.scatter(1, &k.expand([2, 2])?, a.get((.., 1..))?);
    "m.scatter_add(1, i.expand(2, 3), a)" => m.scatter_add(1, &i.expand([2, 3])?, a);
    "v.scatter(0, k, 9)" => v.scatter(0, k, 9);
    "F.one_hot(i, 4)" => i.one_hot(4);
});

cases!(smooth subscripts(m, cube, image, i, k) {
    "cube[-1, 1:, ::3]" => cube.get((-1, 1.., every(3)));
    "cube[None, ..., -9:2, None]" => cube.get((NewAxis, Ellipsis, -9..2, NewAxis));
    "cube[5:]" => cube.get(5..);
    "cube[:, i - 3]" => cube.get((.., &(i - 3)?));
    "cube[:, i, i]" => cube.get((.., i, i));
    "cube[:, i[:, None], k]" => cube.get((.., &i.unsqueeze(1)?, k));
    "image[:, i // 2, :, i]" => image.get((.., &i.floor_divide(2)?, .., i));
    "image[1, :, i]" => image.get((1, .., i));
    "image[k[1] + 1, :, i]" => image.get((&(k.get(1)? + 1)?, .., i));
    "m[k[0]]" => m.get(&k.get(0)?);
    "cube[cube > 0]" => cube.get(cube.unmask_blocking(&cube.gt(0)?)?);
    "cube[:, m > 0]" => cube.get(cube.unmask_blocking((.., &m.gt(0)?))?);
    "(cube > 1).nonzero()" => cube.gt(1)?.nonzero_blocking();
});

cases!(smooth writes(a, b, v, s, m, cube, i, k) {
    "after(a, 'x += v')" => after(a, |x| x.add_(v).map(drop));
    "after(a, 'x[0].mul_(v.detach()).sub_(s)')" =>
        after(a, |x| x.get(0)?.mul_(v.detach())?.sub_(s).map(drop));
    "after(m, 'x.t()[::2] = a')" => after(m, |x| x.t()?.set(every(2), a).map(drop));
    "after(m.detach(), 'x[:, 1] = v')" => after(&m.detach(), |x| x.set((.., 1), v).map(drop));
    "after(a, 'x[:, 1:] = x[:, :-1].clone()')" =>
        after(a, |x| x.set((.., 1..), x.get((.., ..-1))?).map(drop));
    "after(a, 'x[0] = b[None, :1]')" => after(a, |x| x.set(0, b.get((NewAxis, ..1))?).map(drop));
    "after(a, 'x.view(-1).fill_(s)')" => after(a, |x| x.view([-1])?.fill_(s).map(drop));
    "after(cube, 'x[:, m > 0] = 3')" => after(cube, |x| x.set((.., &m.gt(0)?), 3).map(drop));
    "after(m, 'x[k] = m[0]')" => after(m, |x| x.set(k, m.get(0)?).map(drop));
    "after(cube, 'x[k // 2, :, k] = a')" =>
        after(cube, |x| x.set((&k.floor_divide(2)?, .., k), a).map(drop));
    "after(m, 'x.index_put_((i, i), v, True)')" => after(m, |x| x.add_at((i, i), v).map(drop));
    "after(a, 'row = x[0]; x.add_(b); x[1] = row * 2')" => after(a, |x| {
        let row = x.get(0)?;
        x.add_(b)?.set(1, (row * 2)?).map(drop)
    });
});

cases!(kinked scatter_reductions(a, b, v, w, odd, i, n, d) {
    "v.scatter_reduce(0, i, w, 'sum', include_self=False)" => v.scatter_reduce(0, i, w, Sum, false);
    "v.scatter_reduce(0, i, w, 'mean')" => v.scatter_reduce(0, i, w, Mean, true);
    "n.scatter_reduce(0, i, d[1:], 'mean', include_self=False)" =>
        n.scatter_reduce(0, i, &d.get(1..)?, Mean, false);
    "n.scatter_reduce(0, i, d, 'amin')" => n.scatter_reduce(0, i, d, Min, true);
    "odd[2:5].scatter_reduce(0, i, odd[3:6], 'amax')" =>
        odd.get(2..5)?.scatter_reduce(0, i, &odd.get(3..6)?, Max, true);
    "odd[2:5].scatter_reduce(0, i.roll(1), odd[4:7], 'amin', include_self=False)" =>
        odd.get(2..5)?.scatter_reduce(0, &i.roll(1, 0)?, &odd.get(4..7)?, Min, false);
    "v.scatter_reduce(0, i, odd[5:], 'amin').detach()" =>
        Ok(v.scatter_reduce(0, i, &odd.get(5..)?, Min, true)?.detach());
    "a.index_reduce(1, i, b, 'amax', include_self=False)" => a.index_reduce(1, i, b, Max, false);
});

cases!(kinked searches(a, b, s, image, odd) {
    "torch.searchsorted(odd[:7], odd)" => odd.get(..7)?.searchsorted(odd, false);
    "torch.bucketize(odd.view(2, 4), odd[:7], right=True)" =>
        odd.get(..7)?.searchsorted(&odd.view([2, 4])?, true);
    "torch.searchsorted(odd, s)" => odd.searchsorted(s, false);
    "torch.searchsorted(a.sort()[0], b)" => a.sort(1, false)?.0.searchsorted(b, false);
    "torch.isin(odd, odd[3:])" => odd.isin(&odd.get(3..)?);
    "torch.isin(image, image[1])" => image.isin(&image.get(1)?);
});
