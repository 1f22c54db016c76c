//! Reading one array, or a part of one.

use std::io::Cursor;

use lockstep_core::Device;
use lockstep_formats::{Catalog, Pick};

use super::{assert_counts, fixture, named, numbers};

#[test]
fn picks_choose_the_same_elements_in_every_layout() {
    let range = |start, step, len| Pick::Range { start, step, len };
    for name in ["fortran.npy", "big_endian.npy", "version_2.npy"] {
        let mut catalog = Catalog::open(Cursor::new(fixture(name))).unwrap();
        let mut read = |picks: &[Pick]| {
            let document = catalog.read(0, picks, &Device::cpu());
            document.map(|document| numbers(&named(&document)[0].1))
        };
        let rows = [range(1, 1, 1), range(1, 1, 2)];
        assert_eq!(read(&rows).unwrap(), Vec::from_iter(16..24));
        let scattered = [Pick::List(vec![1, 0]), range(0, 2, 2), range(2, 1, 2)];
        assert_eq!(read(&scattered).unwrap(), [14, 15, 22, 23, 2, 3, 10, 11]);
        assert_eq!(read(&[range(0, 1, 0)]).unwrap(), [0; 0]);
        let outside = read(&[range(1, 1, 2)]).unwrap_err();
        assert!(outside.to_string().contains("outside"));
    }
}

#[test]
fn an_array_that_cannot_be_read_spoils_no_other() {
    let mut catalog = Catalog::open(Cursor::new(fixture("unusual.npz"))).unwrap();
    assert_eq!(catalog.names, ["dates", "records", "block"]);
    let error = catalog.read(1, &[], &Device::cpu()).unwrap_err();
    assert!(error.to_string().contains("named fields"));
    let block = catalog.read(2, &[], &Device::cpu()).unwrap();
    assert_counts(&named(&block)[0].1, &[2, 3, 4]);
}
