//! A bounded cache of bind groups, so that a warm loop creates none.

use std::num::NonZeroU64;

use hashlink::LruCache;
use lockstep_core::backend::{BufferId, Failure, KernelId};
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::backend::Buffers;
use crate::pipeline::Pipeline;

/// A loop of up to this many launches stays in the cache.
const CAPACITY: usize = 16_384;

/// All that a bind group is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub kernel: KernelId,
    pub buffers: SmallVec<[BufferId; 8]>,
    pub parameters: Option<(BufferId, u64)>,
}

pub(crate) struct BindGroups {
    device: wgpu::Device,
    /// Every shader's `zero`. WebGPU clears new buffers, and nothing writes to this one.
    zero: wgpu::Buffer,
    groups: LruCache<Key, wgpu::BindGroup, FxBuildHasher>,
}

impl BindGroups {
    pub fn new(device: &wgpu::Device) -> Self {
        let zero = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("zero"),
            size: 16,
            usage: wgpu::BufferUsages::UNIFORM,
            mapped_at_creation: false,
        });
        Self {
            device: device.clone(),
            zero,
            groups: LruCache::with_hasher(CAPACITY, FxBuildHasher),
        }
    }

    /// Only lends it, since in a browser a clone and its drop are two calls into JavaScript.
    pub fn get(&mut self, key: &Key) -> Option<&wgpu::BindGroup> {
        self.groups.get(key)
    }

    pub fn insert(&mut self, key: Key, group: wgpu::BindGroup) {
        self.groups.insert(key, group);
    }

    /// Makes a group, in the order of bindings that the printer and [`Pipeline`] use.
    pub fn create(
        &self,
        key: &Key,
        pipeline: &Pipeline,
        buffers: &Buffers,
    ) -> Result<wgpu::BindGroup, Failure> {
        let mut resources = Vec::new();
        for &id in &key.buffers {
            resources.push(buffers.get(id)?.as_entire_binding());
        }
        let size = NonZeroU64::new(pipeline.parameter_bytes);
        if let (Some((id, offset)), Some(_)) = (key.parameters, size) {
            resources.push(wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer: buffers.get(id)?,
                offset,
                size,
            }));
        }
        resources.push(self.zero.as_entire_binding());
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        Ok(self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.layout,
            entries: &Vec::from_iter((0..).zip(resources).map(entry)),
        }))
    }

    pub fn forget_buffer(&mut self, id: BufferId) {
        self.forget(|key| {
            key.buffers.contains(&id) || key.parameters.is_some_and(|(buffer, _)| buffer == id)
        });
    }

    pub fn forget_kernel(&mut self, kernel: KernelId) {
        self.forget(|key| key.kernel == kernel);
    }

    fn forget(&mut self, stale: impl Fn(&Key) -> bool) {
        self.groups.retain(|key, _| !stale(key));
    }
}
