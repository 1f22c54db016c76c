//! The command's memory allocator.
//!
//! Describing a step makes and drops thousands of small nodes, which mimalloc does faster than the
//! system. But it takes address space without asking whether there is memory behind it, so a tensor
//! that is too large would end in a kill and not in an error. Large blocks stay with the system.

use std::alloc::{GlobalAlloc, Layout, System};

use mimalloc::MiMalloc;

const SMALL_BYTES: usize = 16 << 10;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

struct BySize;

fn is_small(bytes: usize) -> bool {
    bytes <= SMALL_BYTES
}

#[allow(unsafe_code, reason = "an allocator has no safe interface")]
// SAFETY: a block's size says which of two sound allocators made it, and each call goes to that one
// with the caller's own promises. A block that would change sides is copied instead.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe {
            match is_small(layout.size()) {
                true => MiMalloc.alloc(layout),
                false => System.alloc(layout),
            }
        }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: see above.
        unsafe {
            match is_small(layout.size()) {
                true => MiMalloc.alloc_zeroed(layout),
                false => System.alloc_zeroed(layout),
            }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: see above.
        unsafe {
            match is_small(layout.size()) {
                true => MiMalloc.dealloc(block, layout),
                false => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: see above. The caller vouches that `bytes` makes a layout at this alignment.
        unsafe {
            match (is_small(layout.size()), is_small(bytes)) {
                (true, true) => MiMalloc.realloc(block, layout, bytes),
                (false, false) => System.realloc(block, layout, bytes),
                _ => {
                    let moved =
                        self.alloc(Layout::from_size_align_unchecked(bytes, layout.align()));
                    if !moved.is_null() {
                        moved.copy_from_nonoverlapping(block, bytes.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}
