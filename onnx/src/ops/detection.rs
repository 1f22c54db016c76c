//! Non-maximum suppression. How many boxes it keeps decides its result's shape, so the host does
//! it.

use lockstep_core::{HostData, Result};

use super::call::ensure;
use super::{Call, Operator, Values, multi, values};
use crate::value::Value;

pub(super) static STANDARD: &[Operator] =
    &[multi("NonMaxSuppression", 5, "center_point_box", suppress).reading(&[0, 1, 2, 3, 4])];

/// The low and the high end of each of a box's two sides.
type Extent = [[f32; 2]; 2];

fn extent(numbers: &[f64; 4], is_centred: bool) -> Extent {
    [0, 1].map(
        |side| match [numbers[side] as f32, numbers[side + 2] as f32] {
            [centre, length] if is_centred => [centre - length / 2.0, centre + length / 2.0],
            [a, b] => [a.min(b), a.max(b)],
        },
    )
}

fn intersection_over_union(a: &Extent, b: &Extent) -> f32 {
    let area = |sides: Extent| {
        sides
            .map(|[low, high]| (high - low).max(0.0))
            .iter()
            .product::<f32>()
    };
    let shared = area([0, 1].map(|side| [a[side][0].max(b[side][0]), a[side][1].min(b[side][1])]));
    shared / (area(*a) + area(*b) - shared)
}

/// The image, the class and the number of each box that is kept.
fn suppress(c: &Call) -> Result<Values> {
    let (boxes, scores) = (c.known(0)?, c.known(1)?);
    let [images, classes, count] = scores.shape[..].try_into().unwrap_or([0, 0, usize::MAX]);
    let problem = "expected boxes [images, boxes, 4] and scores [images, classes, boxes]";
    ensure(boxes.shape == [images, count, 4], problem)?;
    let most = c.number(2)?.map_or(0, |it| it.to_i64());
    let greatest_overlap = c.number(3)?.map_or(0.0, |it| it.to_f64()) as f32;
    let least_score = c.number(4)?.map_or(f64::NEG_INFINITY, |it| it.to_f64());
    let is_centred = c.flag("center_point_box")?;
    let boxes = Vec::from_iter(
        boxes
            .floats()
            .as_chunks()
            .0
            .iter()
            .map(|it| extent(it, is_centred)),
    );

    let mut chosen = Vec::new();
    for (row, scores) in scores.floats().chunks(count.max(1)).enumerate() {
        let (image, mut kept) = (row / classes, Vec::<&Extent>::new());
        let mut order = Vec::from_iter((0..count).filter(|&at| scores[at] > least_score));
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for at in order {
            let candidate = &boxes[image * count + at];
            let hides =
                |other: &&Extent| intersection_over_union(candidate, other) > greatest_overlap;
            if (kept.len() as i64) < most && !kept.iter().any(hides) {
                kept.push(candidate);
                chosen.extend([image, row % classes, at].map(|it| it as i64));
            }
        }
    }
    let rows = chosen.len() / 3;
    values([Value::known(HostData::from_vec(chosen), [rows, 3])])
}
