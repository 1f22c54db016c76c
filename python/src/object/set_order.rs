//! The order in which a set shows its members.
//!
//! CPython's order for strings changes from run to run, so that of insertion serves as well. For
//! numbers and tuples of them it is fixed, and scripts count on `set(labels)` coming out sorted, so it is imitated.

use super::{Dict, Value, hash};

/// How many neighbouring places are tried before a jump.
const NEIGHBOURS: usize = 9;

/// The members as CPython would hold them, had they been added one by one, if their hashes are fixed.
pub(crate) fn members_in_order(set: &Dict) -> Option<Vec<Value>> {
    let mut table = vec![None; 8];
    let (mut position, mut members) = (0, Vec::new());
    while let Some((member, _)) = set.next_entry(&mut position) {
        place(&mut table, (hash::if_fixed(&member, 0)?, members.len()));
        members.push(member);
        let count = members.len();
        if count * 5 >= (table.len() - 1) * 3 {
            let room: usize = count * if count > 50_000 { 2 } else { 4 };
            let old = std::mem::replace(&mut table, vec![None; (room + 1).next_power_of_two()]);
            (old.into_iter().flatten()).for_each(|entry| place(&mut table, entry));
        }
    }
    let take = |(_, index): (i64, usize)| std::mem::take(&mut members[index]);
    Some(table.into_iter().flatten().map(take).collect())
}

/// An entry is a hash, and the number of its member.
fn place(table: &mut [Option<(i64, usize)>], entry: (i64, usize)) {
    let mask = table.len() - 1;
    let mut rest = entry.0.cast_unsigned();
    let mut start = rest as usize & mask;
    loop {
        let end = start
            + if start + NEIGHBOURS <= mask {
                NEIGHBOURS
            } else {
                0
            };
        if let Some(free) = table[start..=end].iter_mut().find(|it| it.is_none()) {
            *free = Some(entry);
            return;
        }
        rest >>= 5;
        start = (start * 5 + 1).wrapping_add(rest as usize) & mask;
    }
}
