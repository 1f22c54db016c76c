//! Powers and logarithms that are exact wherever a float can hold the result.
//!
//! CUDA's own are only within a few ulp, which can put `pow(5, 3)` below 125. These work from a
//! logarithm with a dozen more bits than its type, and round once.

/// It is `2 atanh s`, for `s = f / (2 + f)`, plus a multiple of ln 2.
pub(super) const LN: &str = "\
// ln a, as the sum of high and low.
template <class T>
static __device__ void exact_ln(T a, T& high, T& low) {
    int exponent;
    T m = frexp(a, &exponent);
    if (m < T(0.70710678)) {
        m += m;
        exponent -= 1;
    }
    const T f = m - 1, sum = f + 2, sum_lost = f - (sum - 2), inverse = 1 / sum;
    // Adding zero rounds these two here, where a later sum would otherwise be fused with them.
    const T s = fma(f, inverse, T(0)), s_lost = (fma(-s, sum, f) - s * sum_lost) * inverse;
    const T square = s * s, cube = square * s, third = fma(cube, T(1.0 / 3), T(0));
    const T cube_lost = fma(fma(s, s, -square), s, fma(square, s, -cube));
    const T third_lost = (fma(T(-3), third, cube) + cube_lost) * T(1.0 / 3);
    T series = 0;
#pragma unroll
    for (int n = sizeof(T) == 8 ? 25 : 13; n >= 5; n -= 2) {
        series = fma(series, square, T(1.0 / n));
    }
    const T head = s + third, whole = exponent * T(22713.0 / 32768);
    const T lost = fma(s_lost, fma(square, square, square), s_lost) + third_lost;
    const T tail = fma(series * square, cube, (s - head) + third + lost);
    high = whole + 2 * head;
    low = ((whole - high) + 2 * head) + fma(T(exponent), T(1.4286068203094173e-6), 2 * tail);
}";

/// One step of Newton's method. At zeros, infinities and NaN the step is large or NaN, and is not
/// taken.
pub(super) const POW: &str = "\
template <class T>
static __device__ T exact_pow(T a, T b) {
    const T rough = pow(a, b);
    T high, low, rough_high, rough_low;
    exact_ln(fabs(a), high, low);
    exact_ln(fabs(rough), rough_high, rough_low);
    const T error = fma(b, high, -rough_high) + fma(b, low, -rough_low);
    return fabs(error) < T(1e-4) ? fma(rough, error, rough) : rough;
}";

pub(super) const SCALED_LOG: &str = "\
// ln a, times the sum of scale and scale_lost.
template <class T>
static __device__ T exact_scaled_log(T a, double scale, double scale_lost) {
    if (!(a > 0 && isfinite(a))) return log(a);
    T high, low;
    exact_ln(a, high, low);
    const T scale_high = T(scale), scale_low = T((scale - scale_high) + scale_lost);
    return fma(high, scale_high, fma(low, scale_high, high * scale_low));
}";

/// What [`SCALED_LOG`] is given for each base.
pub(super) const BASE_2: &str = "1.4426950408889634, 2.0355273740931033e-17";
pub(super) const BASE_10: &str = "0.4342944819032518, 1.098319650216765e-17";
