#include "core/source/language/builtin_table.h"

namespace kp::language {
namespace {

/// In these signatures R is float or double, and $ is the f that ends the name of the first.
void addForBothPrecisions(BuiltinTable& table, std::initializer_list<BuiltinTable::Entry> entries) {
    for (const auto& [signature, help] : entries) {
        table.add(NameKind::DeviceFunction, replaceAll(replaceAll(signature, "R", "float"), "$", "f"), help);
        table.add(NameKind::DeviceFunction, replaceAll(replaceAll(signature, "R", "double"), "$", ""), help);
    }
}

// clang-format off
void addPowersAndAngles(BuiltinTable& table) {
    addForBothPrecisions(table, {
        {"R sqrt$(R x)", "The square root."},
        {"R rsqrt$(R x)", "1 over the square root."},
        {"R cbrt$(R x)", "The cube root."},
        {"R rcbrt$(R x)", "1 over the cube root."},
        {"R pow$(R x, R y)", "x to the power y."},
        {"R exp$(R x)", "e to the power x."},
        {"R exp2$(R x)", "2 to the power x."},
        {"R exp10$(R x)", "10 to the power x."},
        {"R expm1$(R x)", "exp(x) - 1, accurate near 0."},
        {"R log$(R x)", "The natural logarithm."},
        {"R log2$(R x)", "The logarithm to base 2."},
        {"R log10$(R x)", "The logarithm to base 10."},
        {"R log1p$(R x)", "log(1 + x), accurate near 0."},
        {"R hypot$(R x, R y)", "The length of (x, y), without overflow on the way."},
        {"R rhypot$(R x, R y)", "1 over the length of (x, y)."},
        {"R norm3d$(R x, R y, R z)", "The length of (x, y, z)."},
        {"R rnorm3d$(R x, R y, R z)", "1 over the length of (x, y, z)."},
        {"R norm4d$(R x, R y, R z, R w)", "The length of (x, y, z, w)."},
        {"R sin$(R x)", "The sine of an angle in radians."},
        {"R cos$(R x)", "The cosine of an angle in radians."},
        {"R tan$(R x)", "The tangent of an angle in radians."},
        {"void sincos$(R x, R* sine, R* cosine)", "The sine and the cosine at once."},
        {"R sinpi$(R x)", "The sine of x times pi."},
        {"R cospi$(R x)", "The cosine of x times pi."},
        {"void sincospi$(R x, R* sine, R* cosine)", "The sine and the cosine of x times pi."},
        {"R asin$(R x)", "The angle whose sine is x."},
        {"R acos$(R x)", "The angle whose cosine is x."},
        {"R atan$(R x)", "The angle whose tangent is x."},
        {"R atan2$(R y, R x)", "The angle of the point (x, y), from -pi to pi."},
        {"R sinh$(R x)", "The hyperbolic sine."},
        {"R cosh$(R x)", "The hyperbolic cosine."},
        {"R tanh$(R x)", "The hyperbolic tangent."},
        {"R asinh$(R x)", "The inverse of sinh."},
        {"R acosh$(R x)", "The inverse of cosh."},
        {"R atanh$(R x)", "The inverse of tanh."},
        {"R erf$(R x)", "The error function."},
        {"R erfc$(R x)", "1 - erf(x), accurate for large x."},
        {"R erfinv$(R x)", "The inverse of erf."},
        {"R erfcinv$(R x)", "The inverse of erfc."},
        {"R normcdf$(R x)", "The standard normal distribution's share below x."},
        {"R normcdfinv$(R p)", "The inverse of normcdf."},
        {"R tgamma$(R x)", "The gamma function."},
        {"R lgamma$(R x)", "The logarithm of the gamma function's magnitude."}});
}

void addArithmetic(BuiltinTable& table) {
    addForBothPrecisions(table, {
        {"R fabs$(R x)", "The magnitude."},
        {"R fmin$(R x, R y)", "The lesser; a NaN loses to a number."},
        {"R fmax$(R x, R y)", "The greater; a NaN loses to a number."},
        {"R fdim$(R x, R y)", "x - y where that is positive, or else 0."},
        {"R fma$(R x, R y, R z)", "x * y + z, rounded once."},
        {"R fmod$(R x, R y)", "The remainder of x / y, with the sign of x."},
        {"R remainder$(R x, R y)", "x less the nearest multiple of y."},
        {"R floor$(R x)", "Rounds down."},
        {"R ceil$(R x)", "Rounds up."},
        {"R trunc$(R x)", "Rounds towards 0."},
        {"R round$(R x)", "Rounds to the nearest, halves away from 0. rint is faster."},
        {"R rint$(R x)", "Rounds to the nearest, halves to even."},
        {"R nearbyint$(R x)", "Rounds to the nearest, halves to even."},
        {"long lrint$(R x)", "The nearest integer, halves to even."},
        {"long lround$(R x)", "The nearest integer, halves away from 0."},
        {"long long llrint$(R x)", "The nearest integer, halves to even."},
        {"R copysign$(R magnitude, R sign)", "The first value with the sign of the second."},
        {"R nextafter$(R x, R towards)", "The neighbour of x in that direction."},
        {"R ldexp$(R x, int exponent)", "x times 2 to that power."},
        {"R frexp$(R x, int* exponent)", "Splits x into a fraction from 0.5 to 1 and a power of 2."},
        {"R modf$(R x, R* whole)", "Splits x into its fraction and its whole part."},
        {"int ilogb$(R x)", "The binary exponent."}});
    table.addFunctions({
        {"T min(T a, T b)", "The lesser of two numbers."},
        {"T max(T a, T b)", "The greater of two numbers."},
        {"T abs(T x)", "The magnitude."},
        {"bool isnan(float x)", "Whether a float or a double is a NaN."},
        {"bool isinf(float x)", "Whether a float or a double is infinite."},
        {"bool isfinite(float x)", "Whether a float or a double is neither infinite nor a NaN."},
        {"bool signbit(float x)", "Whether the sign bit of a float or a double is set."}});
}

void addFloatIntrinsics(BuiltinTable& table) {
    table.addFunctions({
        {"float __expf(float x)", "A fast, less exact expf."},
        {"float __exp10f(float x)", "A fast, less exact exp10f."},
        {"float __logf(float x)", "A fast, less exact logf."},
        {"float __log2f(float x)", "A fast, less exact log2f."},
        {"float __log10f(float x)", "A fast, less exact log10f."},
        {"float __powf(float x, float y)", "A fast, less exact powf, for positive x."},
        {"float __sinf(float x)", "A fast sinf, best from -pi to pi."},
        {"float __cosf(float x)", "A fast cosf, best from -pi to pi."},
        {"float __tanf(float x)", "A fast, less exact tanf."},
        {"void __sincosf(float x, float* sine, float* cosine)", "A fast sincosf, best from -pi to pi."},
        {"float __fdividef(float x, float y)", "A fast x / y, which gives 0 for a y beyond 2^126."},
        {"float __saturatef(float x)", "Clamps to the range from 0 to 1."},
        {"float __frsqrt_rn(float x)", "1 over the square root, rounded to the nearest."},
        {"int __float_as_int(float x)", "The same bits, as an int."},
        {"unsigned __float_as_uint(float x)", "The same bits, as an unsigned."},
        {"float __int_as_float(int bits)", "The same bits, as a float."},
        {"float __uint_as_float(unsigned bits)", "The same bits, as a float."},
        {"long long __double_as_longlong(double x)", "The same bits, as a long long."},
        {"double __longlong_as_double(long long bits)", "The same bits, as a double."},
        {"int __double2hiint(double x)", "The upper 32 bits."},
        {"int __double2loint(double x)", "The lower 32 bits."},
        {"double __hiloint2double(int high, int low)", "The double with these two halves."}});
    table.addVariants({{"rn", "to the nearest"}, {"rz", "towards 0"}, {"ru", "up"}, {"rd", "down"}}, {
        {"float __fadd_$(float x, float y)", "x + y, rounded $ and never fused."},
        {"float __fsub_$(float x, float y)", "x - y, rounded $ and never fused."},
        {"float __fmul_$(float x, float y)", "x * y, rounded $ and never fused."},
        {"float __fdiv_$(float x, float y)", "x / y, rounded $."},
        {"float __fmaf_$(float x, float y, float z)", "x * y + z, rounded once, $."},
        {"float __frcp_$(float x)", "1 / x, rounded $."},
        {"float __fsqrt_$(float x)", "The square root, rounded $."},
        {"double __dadd_$(double x, double y)", "x + y, rounded $ and never fused."},
        {"double __dmul_$(double x, double y)", "x * y, rounded $ and never fused."},
        {"double __ddiv_$(double x, double y)", "x / y, rounded $."},
        {"double __fma_$(double x, double y, double z)", "x * y + z, rounded once, $."},
        {"int __float2int_$(float x)", "Converts, rounding $."},
        {"unsigned __float2uint_$(float x)", "Converts, rounding $."},
        {"long long __float2ll_$(float x)", "Converts, rounding $."},
        {"float __int2float_$(int x)", "Converts, rounding $."},
        {"float __uint2float_$(unsigned x)", "Converts, rounding $."},
        {"float __double2float_$(double x)", "Converts, rounding $."},
        {"int __double2int_$(double x)", "Converts, rounding $."}});
}

void addIntegerIntrinsics(BuiltinTable& table) {
    table.addFunctions({
        {"int __popc(unsigned x)", "How many bits are set."},
        {"int __popcll(unsigned long long x)", "How many bits are set."},
        {"int __clz(int x)", "How many zero bits lead: 32 for 0."},
        {"int __clzll(long long x)", "How many zero bits lead: 64 for 0."},
        {"int __ffs(int x)", "The place of the lowest set bit, from 1; 0 for 0."},
        {"int __ffsll(long long x)", "The place of the lowest set bit, from 1; 0 for 0."},
        {"unsigned __brev(unsigned x)", "The bits in reverse order."},
        {"unsigned long long __brevll(unsigned long long x)", "The bits in reverse order."},
        {"unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)", "Four of the eight bytes, each chosen by a nibble."},
        {"unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift)", "The upper word of high:low shifted left."},
        {"unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift)", "The lower word of high:low shifted right."},
        {"int __mul24(int x, int y)", "The product of the lower 24 bits of each."},
        {"unsigned __umul24(unsigned x, unsigned y)", "The product of the lower 24 bits of each."},
        {"int __mulhi(int x, int y)", "The upper 32 bits of the product."},
        {"unsigned __umulhi(unsigned x, unsigned y)", "The upper 32 bits of the product."},
        {"long long __mul64hi(long long x, long long y)", "The upper 64 bits of the product."},
        {"unsigned long long __umul64hi(unsigned long long x, unsigned long long y)", "The upper 64 bits of the product."},
        {"unsigned __sad(int x, int y, unsigned z)", "|x - y| + z."},
        {"unsigned __usad(unsigned x, unsigned y, unsigned z)", "|x - y| + z."},
        {"int __rhadd(int x, int y)", "The mean, rounded up, without overflow."},
        {"int __dp4a(int a, int b, int sum)", "Adds the dot product of four bytes and four bytes."},
        {"int __dp2a_lo(int a, int b, int sum)", "Adds the dot product of a's two halves and b's lower two bytes."}});
    table.addVariants({{"2", "16-bit half"}, {"4", "byte"}}, {
        {"unsigned __vadd$(unsigned a, unsigned b)", "Adds in each $, wrapping round."},
        {"unsigned __vsub$(unsigned a, unsigned b)", "Subtracts in each $, wrapping round."},
        {"unsigned __vabsdiffu$(unsigned a, unsigned b)", "The distance in each unsigned $."},
        {"unsigned __vmaxu$(unsigned a, unsigned b)", "The greater in each unsigned $."},
        {"unsigned __vminu$(unsigned a, unsigned b)", "The lesser in each unsigned $."},
        {"unsigned __vcmpeq$(unsigned a, unsigned b)", "All ones in each $ that is equal."}});
}
// clang-format on

} // namespace

void addMathBuiltins(BuiltinTable& table) {
    table.begin();
    addPowersAndAngles(table);
    addArithmetic(table);
    addFloatIntrinsics(table);
    addIntegerIntrinsics(table);
}

} // namespace kp::language
