// ---- 001_square_sum.wgsl
// square, sum

@group(0) @binding(0) var<storage, read> input: array<vec2<u32>>;
@group(0) @binding(1) var<storage, read_write> output: array<atomic<u32>>;
@group(0) @binding(2) var<uniform> zero: u32;
var<workgroup> sums: array<f32, 256>;

fn to_bf16(x: f32) -> u32 {
    let size = (bitcast<u32>(x) ^ zero) & 0x7fffffffu;
    let number = ((size + 32767u) + ((size >> 16u) & 1u)) >> 16u;
    let not_a_number = max(size >> 16u, 32641u);
    return (((bitcast<u32>(x) ^ zero) & 0x80000000u) >> 16u) | select(number, not_a_number, (size > 0x7f800000u));
}

@compute @workgroup_size(256)
fn square_sum(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
) {
    let member = thread % 32u;
    let row = (group.x * 8u) + (thread / 32u);
    let active_1 = row < 50u;
    let row_1 = min(row, 49u);
    var sum = 0.0f;
    var sum_1 = 0.0f;
    var sum_2 = 0.0f;
    var sum_3 = 0.0f;
    for (var k = member; k < 32u; k += 32u) {
        let at = k;
        let packed = input[(row_1 * 32u) + at];
        let x = vec4<f32>(bitcast<f32>(packed.x << 16u), bitcast<f32>((packed.x >> 16u) << 16u), bitcast<f32>(packed.y << 16u), bitcast<f32>((packed.y >> 16u) << 16u));
        let converted = x.x;
        let converted_1 = x.y;
        let converted_2 = x.z;
        let converted_3 = x.w;
        let mul = converted * converted;
        let mul_1 = converted_1 * converted_1;
        let mul_2 = converted_2 * converted_2;
        let mul_3 = converted_3 * converted_3;
        let converted_4 = bitcast<f32>(to_bf16(mul) << 16u);
        let converted_5 = bitcast<f32>(to_bf16(mul_1) << 16u);
        let converted_6 = bitcast<f32>(to_bf16(mul_2) << 16u);
        let converted_7 = bitcast<f32>(to_bf16(mul_3) << 16u);
        sum = sum + converted_4;
        sum_1 = sum_1 + converted_5;
        sum_2 = sum_2 + converted_6;
        sum_3 = sum_3 + converted_7;
    }
    var sum_4 = (sum + sum_1) + (sum_2 + sum_3);
    sums[thread] = sum_4;
    workgroupBarrier();
    for (var level = 0u; level < 2u; level += 1u) {
        let half = 16u >> level;
        if member < half {
            sums[thread] = sums[thread] + sums[thread + half];
        }
        workgroupBarrier();
    }
    let first = thread - member;
    let sum_5 = ((((((sums[first] + sums[first + 1u]) + sums[first + 2u]) + sums[first + 3u]) + sums[first + 4u]) + sums[first + 5u]) + sums[first + 6u]) + sums[first + 7u];
    if (member == 0u) & active_1 {
        let packed_1 = to_bf16(sum_5);
        let shift = (row_1 % 2u) * 16u;
        atomicAnd(&output[row_1 / 2u], (65535u << shift) ^ 0xffffffffu);
        atomicOr(&output[row_1 / 2u], packed_1 << shift);
    }
}

