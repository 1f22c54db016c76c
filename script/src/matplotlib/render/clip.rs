//! Cuts lines and polygons to a box, so that no renderer meets a coordinate that is far off.

/// Across and down from the figure's top left corner, in points.
pub type Place = [f64; 2];

/// Left, top, right and bottom.
pub type Bounds = [f64; 4];

/// How far inside one side of the box a place is.
fn depth(place: Place, bounds: Bounds, side: usize) -> f64 {
    (place[side % 2] - bounds[side]) * if side < 2 { 1.0 } else { -1.0 }
}

pub fn contains(bounds: Bounds, place: Place) -> bool {
    (0..4).all(|side| depth(place, bounds, side) >= -1e-6)
}

fn between(from: Place, to: Place, share: f64) -> Place {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

/// Where a segment crosses one side. It is exactly on it, however far off the ends are.
fn crossing(inside: Place, outside: Place, bounds: Bounds, side: usize) -> Place {
    let [near, far] = [inside, outside].map(|end| depth(end, bounds, side));
    let mut place = between(inside, outside, near / (near - far));
    place[side % 2] = bounds[side];
    place
}

fn segment(mut ends: [Place; 2], bounds: Bounds) -> Option<[Place; 2]> {
    for side in 0..4 {
        match ends.map(|end| depth(end, bounds, side) >= -1e-6) {
            [true, true] => {}
            [true, false] => ends[1] = crossing(ends[0], ends[1], bounds, side),
            [false, true] => ends[0] = crossing(ends[1], ends[0], bounds, side),
            [false, false] => return None,
        }
    }
    ends.iter()
        .flatten()
        .all(|it| it.is_finite())
        .then_some(ends)
}

/// The unbroken runs of a line that are inside the box.
pub fn line(places: &[Option<Place>], bounds: Bounds) -> Vec<Vec<Place>> {
    let mut runs: Vec<Vec<Place>> = Vec::new();
    let segments = places.windows(2);
    for [from, to] in segments.filter_map(|ends| segment([ends[0]?, ends[1]?], bounds)) {
        match runs.last_mut() {
            Some(run) if run.last() == Some(&from) => run.push(to),
            _ => runs.push(vec![from, to]),
        }
    }
    runs
}

pub fn polygon(mut corners: Vec<Place>, bounds: Bounds) -> Vec<Place> {
    for side in 0..4 {
        let mut kept = Vec::new();
        for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
            match [from, to].map(|end| depth(end, bounds, side) >= 0.0) {
                [true, true] => kept.push(to),
                [true, false] => kept.push(crossing(from, to, bounds, side)),
                [false, true] => kept.extend([crossing(to, from, bounds, side), to]),
                [false, false] => {}
            }
        }
        corners = kept;
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOX: Bounds = [0.0, 0.0, 10.0, 10.0];

    #[test]
    fn a_line_breaks_where_it_leaves_the_box_or_has_no_point() {
        let places = [[5.0, 5.0], [15.0, 5.0], [5.0, 7.0], [6.0, 7.0]].map(Some);
        let runs = line(&[&places[..], &[None, Some([1.0, 1.0])]].concat(), BOX);
        let back = vec![[10.0, 6.0], [5.0, 7.0], [6.0, 7.0]];
        assert_eq!(runs, [vec![[5.0, 5.0], [10.0, 5.0]], back]);
    }

    #[test]
    fn a_polygon_keeps_what_is_inside() {
        let cut = polygon(vec![[5.0, 0.0], [15.0, 0.0], [5.0, 10.0]], BOX);
        assert_eq!(cut, [[10.0, 0.0], [10.0, 5.0], [5.0, 10.0], [5.0, 0.0]]);
    }
}
