//! What `torch.cuda` asks of the device.

use lockstep_core::Stream;
use lockstep_python::{NativeClass, Result, Value, Vm};

use super::State;
use super::argument::arguments;
use super::call::bindings;
use super::embedder::OnDevice;
use super::output::Later;

static QUEUE: NativeClass = NativeClass::new("torch._C", "Queue");

arguments! {
    Stream => |_call, value| value.payload().cloned().ok_or_else(|| value.expected("a stream"));
}

bindings! {
    static FUNCTIONS;
    device_name(vm: Vm) => vm.device().name().to_owned();
    memory(vm: Vm) => vm.device().stats().device_bytes.cast_signed();
    peak_memory(vm: Vm, restart: bool) => vm.device().recent_peak_bytes(restart).cast_signed();
    flush(vm: Vm) => vm.device().flush();
    synchronize(vm: Vm) => Later(async move { vm.device().synchronize().await });

    new_queue(vm: Vm) => vm.object(&QUEUE, Stream::new(vm.device()));
    current_queue(vm: Vm) => vm.object(&QUEUE, Stream::current(vm.device()));
    await_queue(queue: Stream) => Later(async move { queue.synchronize().await });
    // What is pending starts where it was described, or it would follow its reader.
    enter_queue(vm: Vm, queue: Stream) => Later(async move {
        let started = vm.device().submit().await;
        (vm.state::<State>().outer_stream).get_or_init(|| Stream::current(vm.device()));
        queue.make_current();
        started
    });
}
