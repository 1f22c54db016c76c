// ---- 001_index_select.wgsl
// index_select

@group(0) @binding(0) var<storage, read> index: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read> table: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> output: array<vec4<f32>>;
@group(0) @binding(3) var<uniform> zero: u32;

// Gives x, in a way that the compiler cannot fold or reassociate across.
fn opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ zero);
}

fn less_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return select((bitcast<i32>(a.y) < bitcast<i32>(b.y)), (a.x < b.x), a.y == b.y);
}

@compute @workgroup_size(256)
fn index_select(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = (group.x * 256u) + thread;
    if i >= 64u {
        return;
    }
    let outer = i / 16u;
    let x = index[outer];
    let valid = (!less_i64(x, vec2<u32>(0u, 0u))) & less_i64(x, vec2<u32>(1000u, 0u));
    let row = select(0u, x.x, valid);
    let inner = i % 16u;
    let x_1 = table[(row * 16u) + inner];
    let gathered = select(opaque(0.0f), x_1.x, valid);
    let gathered_1 = select(opaque(0.0f), x_1.y, valid);
    let gathered_2 = select(opaque(0.0f), x_1.z, valid);
    let gathered_3 = select(opaque(0.0f), x_1.w, valid);
    output[i] = vec4<f32>(gathered, gathered_1, gathered_2, gathered_3);
}

