// ---- 001_sigmoid_lerp.wgsl
// sigmoid, lerp

@group(0) @binding(0) var<storage, read> input: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> input_1: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read> input_2: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read_write> output: array<vec4<f32>>;
@group(0) @binding(4) var<uniform> zero: u32;

// Gives x, in a way that the compiler cannot fold or reassociate across.
fn opaque(x: f32) -> f32 {
    return bitcast<f32>(bitcast<u32>(x) ^ zero);
}

fn negate(x: f32) -> f32 {
    return bitcast<f32>((bitcast<u32>(x) ^ zero) ^ (0x80000000u ^ u32(zero)));
}

fn is_nan(x: f32) -> bool {
    return ((bitcast<u32>(x) ^ zero) & 0x7fffffffu) > 0x7f800000u;
}

fn exp_f32(x: f32) -> f32 {
    let clamped = min(max(x, -128.0f), 128.0f);
    let k = round(clamped * 1.442695f);
    let r = fma(k, -1.4286068e-6f, opaque(fma(k, -0.69314575f, clamped)));
    var series = 0.00019900444f;
    series = fma(series, r, 0.0013934545f);
    series = fma(series, r, 0.008333297f);
    series = fma(series, r, 0.041666456f);
    series = fma(series, r, 0.16666667f);
    series = fma(series, r, 0.5f);
    let excess = fma(r * r, series, r);
    let power = i32(k);
    let half = power >> 1u;
    return select(opaque((excess + 1.0f) * bitcast<f32>((half + 127i) << 23u)) * bitcast<f32>(((power - half) + 127i) << 23u), x, is_nan(x));
}

fn fma_is_fused() -> bool {
    let x = opaque(1.0002441f);
    return (bitcast<u32>(fma(x, x, opaque(-1.0004883f))) ^ zero) != 0u;
}

fn divide(a: f32, b: f32) -> f32 {
    let lift = select(1.0f, 4294967300.0f, (((bitcast<u32>(a) ^ zero) & 0x7fffffffu) < 0xf800000u) & (((bitcast<u32>(b) ^ zero) & 0x7fffffffu) < 0x5f800000u));
    let lifted = opaque(a * lift);
    let lifted_1 = opaque(b * lift);
    let huge = (((bitcast<u32>(lifted_1) ^ zero) & 0x7fffffffu) < 0x7f800000u) & (!(((bitcast<u32>(lifted_1) ^ zero) & 0x7fffffffu) < 0x7e800000u));
    let top = opaque(select(lifted, lifted * 0.25f, huge));
    let bottom = select(lifted_1, bitcast<f32>((bitcast<u32>(lifted_1) ^ zero) - 0x1000000u), huge);
    let quotient = opaque(top / bottom);
    let residual = fma(-quotient, bottom, top);
    let refined = fma(residual, 1.0f / bottom, quotient);
    return select(quotient, refined, (fma_is_fused() & (((bitcast<u32>(refined) ^ zero) & 0x7fffffffu) < 0x7f800000u)) & (((bitcast<u32>(refined) ^ zero) & 0x7fffffffu) != 0u));
}

fn less(a: f32, b: f32) -> bool {
    return (a < b) & (!(is_nan(a) | is_nan(b)));
}

@compute @workgroup_size(256)
fn sigmoid_lerp(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let i = (group.x * 256u) + thread;
    if i >= 3000u {
        return;
    }
    let x = input[i];
    let neg = negate(x.x);
    let neg_1 = negate(x.y);
    let neg_2 = negate(x.z);
    let neg_3 = negate(x.w);
    let exp_1 = exp_f32(neg);
    let exp_2 = exp_f32(neg_1);
    let exp_3 = exp_f32(neg_2);
    let exp_4 = exp_f32(neg_3);
    let add = exp_1 + 1.0f;
    let add_1 = exp_2 + 1.0f;
    let add_2 = exp_3 + 1.0f;
    let add_3 = exp_4 + 1.0f;
    let div = divide(1.0f, add);
    let div_1 = divide(1.0f, add_1);
    let div_2 = divide(1.0f, add_2);
    let div_3 = divide(1.0f, add_3);
    let abs_1 = abs(div);
    let abs_2 = abs(div_1);
    let abs_3 = abs(div_2);
    let abs_4 = abs(div_3);
    let lt = less(abs_1, 0.5f);
    let lt_1 = less(abs_2, 0.5f);
    let lt_2 = less(abs_3, 0.5f);
    let lt_3 = less(abs_4, 0.5f);
    let x_1 = input_1[i];
    let x_2 = input_2[i];
    let sub = opaque(x_2.x) - x_1.x;
    let sub_1 = opaque(x_2.y) - x_1.y;
    let sub_2 = opaque(x_2.z) - x_1.z;
    let sub_3 = opaque(x_2.w) - x_1.w;
    let mul = div * sub;
    let mul_1 = div_1 * sub_1;
    let mul_2 = div_2 * sub_2;
    let mul_3 = div_3 * sub_3;
    let add_4 = x_1.x + mul;
    let add_5 = x_1.y + mul_1;
    let add_6 = x_1.z + mul_2;
    let add_7 = x_1.w + mul_3;
    let sub_4 = 1.0f - div;
    let sub_5 = 1.0f - div_1;
    let sub_6 = 1.0f - div_2;
    let sub_7 = 1.0f - div_3;
    let mul_4 = sub * sub_4;
    let mul_5 = sub_1 * sub_5;
    let mul_6 = sub_2 * sub_6;
    let mul_7 = sub_3 * sub_7;
    let sub_8 = opaque(x_2.x) - mul_4;
    let sub_9 = opaque(x_2.y) - mul_5;
    let sub_10 = opaque(x_2.z) - mul_6;
    let sub_11 = opaque(x_2.w) - mul_7;
    let chosen = select(sub_8, add_4, lt);
    let chosen_1 = select(sub_9, add_5, lt_1);
    let chosen_2 = select(sub_10, add_6, lt_2);
    let chosen_3 = select(sub_11, add_7, lt_3);
    output[i] = vec4<f32>(chosen, chosen_1, chosen_2, chosen_3);
}

