//! wgpu asks a browser for every limit in the standard, and a browser refuses to open a device if
//! it is asked for one that it does not know. Firefox 150 lacks `maxStorageBuffersInVertexStage`
//! and three like it, none of which bears on compute shaders.
//!
//! wgpu has no way to leave a limit out, so they are taken from its request on the way.

/// Runs `request`, which asks an adapter for a device before it returns.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn left_out_of<T>(request: impl FnOnce() -> T) -> T {
    request()
}

/// Runs `request`, which asks an adapter for a device before it returns.
#[cfg(target_arch = "wasm32")]
pub(crate) fn left_out_of<T>(request: impl FnOnce() -> T) -> T {
    use js_sys::{Array, Function, Object, Proxy, Reflect};
    use wasm_bindgen::prelude::*;

    const METHOD: &str = "requestDevice";

    fn get(owner: &JsValue, name: &str) -> Result<JsValue, JsValue> {
        Reflect::get(owner, &name.into())
    }

    fn apply(method: Function, adapter: JsValue, arguments: Array) -> Result<JsValue, JsValue> {
        let known = get(&adapter, "limits")?;
        let wanted: Object = get(&arguments.get(0), "requiredLimits")?.unchecked_into();
        for name in Object::keys(&wanted) {
            if Reflect::get(&known, &name)?.is_undefined() {
                Reflect::delete_property(&wanted, &name)?;
            }
        }
        method.apply(&adapter, &arguments)
    }

    let trap = Closure::<dyn Fn(_, _, _) -> _>::new(apply);
    let intercept = || {
        let prototype = get(&get(&js_sys::global(), "GPUAdapter")?, "prototype")?;
        let (method, handler) = (get(&prototype, METHOD)?, Object::new());
        Reflect::set(&handler, &"apply".into(), trap.as_ref())?;
        Reflect::set(&prototype, &METHOD.into(), &Proxy::new(&method, &handler))?;
        Ok::<_, JsValue>((prototype, method))
    };
    let intercepted = intercept();
    let requested = request();
    if let Ok((prototype, method)) = intercepted {
        let _it_was_just_set = Reflect::set(&prototype, &METHOD.into(), &method);
    }
    requested
}
