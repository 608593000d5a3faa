// wgmma, dense and sparse, in each type, on seeded data and with seeded descriptors.
#include "seeded.cuh"

constexpr u32 halfBytes = 72 << 10; // Of shared memory, for each of A and B.

struct Operands {
    const u32 *shared, *a, *sparsity;
    u32* sums;
    u64 descriptorA, descriptorB;
    u32 accumulates;
};

template <int Index>
__device__ __forceinline__ void moveSums(u32* sums, bool isInward) {
    if constexpr (Index > 0) {
        if (isInward)
            asm volatile("mov.b32 d%1, %0;" ::"r"(sums[128 * (Index - 1)]), "n"(Index - 1));
        else
            asm volatile("mov.b32 %0, d%1;" : "=r"(sums[128 * (Index - 1)]) : "n"(Index - 1));
        moveSums<Index - 1>(sums, isInward);
    }
}

template <int Registers, typename Multiply>
__device__ __forceinline__ void run(const Operands& in, Multiply multiply) {
    extern __shared__ __align__(1024) u8 shared[];
    const u32 start = sharedAddress(shared) >> 4, *a = in.a + 4 * threadIdx.x;
    copyWords(shared, in.shared, 2 * halfBytes);
    fenceProxy();
    __syncthreads();
    asm volatile(".reg .b32 d<128>, a<4>, meta; .reg .b64 da, db; .reg .pred keep;"
                 "mov.b32 a0, %0; mov.b32 a1, %1; mov.b32 a2, %2; mov.b32 a3, %3; mov.b32 meta, %4;"
                 "mov.b64 da, %5; mov.b64 db, %6; setp.ne.u32 keep, %7, 0;"
                 ::"r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(in.sparsity[threadIdx.x]), "l"(in.descriptorA + start),
                 "l"(in.descriptorB + start + halfBytes / 16), "r"(in.accumulates));
    moveSums<Registers>(in.sums + threadIdx.x, true);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    multiply();
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
    moveSums<Registers>(in.sums + threadIdx.x, false);
}

struct Form {
    void (*kernel)(Operands);
    int registers;
    Number a, b, sum;
    std::string text;
};
std::vector<Form> forms;

#define TEN(n) "d" #n "0, d" #n "1, d" #n "2, d" #n "3, d" #n "4, d" #n "5, d" #n "6, d" #n "7, d" #n "8, d" #n "9, "
#define D2 "d0, d1"
#define D4 "d0, d1, d2, d3"
#define D12 TEN() "d10, d11"
#define D32 TEN() TEN(1) TEN(2) "d30, d31"
#define D128 TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "d120, d121, d122, d123, d124, d125, d126, d127"
#define A4 "{a0, a1, a2, a3}"
#define FORM_ON(line, registers, a, b, sum, head, tail)                                                             \
    __global__ void __launch_bounds__(128) product##line(Operands in) {                                             \
        run<registers>(in, [] { asm volatile("wgmma.mma_async" head " {" D##registers "}, " tail ";" ::: "memory"); }); \
    }                                                                                                               \
    const Form& form##line = forms.emplace_back(Form{product##line, registers, a, b, sum, head " " tail});
#define EXPANDED(...) FORM_ON(__VA_ARGS__)
#define DENSE(registers, a, b, sum, head, tail) EXPANDED(__LINE__, registers, a, b, sum, ".sync.aligned." head, tail)
#define SPARSE(registers, a, b, sum, head, tail) EXPANDED(__LINE__, registers, a, b, sum, ".sp.sync.aligned." head, tail)

DENSE(32, f16, f16, f32, "m64n64k16.f32.f16.f16", A4 ", db, keep, 1, 1, 0")
DENSE(32, f16, f16, f32, "m64n64k16.f32.f16.f16", A4 ", db, keep, 1, 1, 1")
SPARSE(32, f16, f16, f32, "m64n64k32.f32.f16.f16", A4 ", db, meta, 0, keep, 1, 1, 0")
SPARSE(32, f16, f16, f32, "m64n64k32.f32.f16.f16", A4 ", db, meta, 1, keep, 1, 1, 1")
DENSE(4, f16, f16, f32, "m64n8k16.f32.f16.f16", "da, db, keep, 1, 1, 0, 0")
DENSE(12, f16, f16, f32, "m64n24k16.f32.f16.f16", "da, db, keep, -1, 1, 1, 0")
DENSE(128, bf16, bf16, f32, "m64n256k16.f32.bf16.bf16", "da, db, keep, 1, -1, 1, 1")
DENSE(12, bf16, bf16, f32, "m64n24k16.f32.bf16.bf16", "da, db, keep, -1, -1, 0, 0")
DENSE(2, f16, f16, f16, "m64n8k16.f16.f16.f16", "da, db, keep, 1, 1, 0, 1")
DENSE(12, f16, f16, f16, "m64n48k16.f16.f16.f16", A4 ", db, keep, -1, 1, 0")
DENSE(12, f32, f32, f32, "m64n24k8.f32.tf32.tf32", "da, db, keep, 1, -1")
DENSE(4, f32, f32, f32, "m64n8k8.f32.tf32.tf32", A4 ", db, keep, 1, 1")
DENSE(12, e4m3, e4m3, f32, "m64n24k32.f32.e4m3.e4m3", "da, db, keep, 1, 1")
DENSE(4, e5m2, e4m3, f32, "m64n8k32.f32.e5m2.e4m3", A4 ", db, keep, -1, 1")
DENSE(4, e5m2, e5m2, f32, "m64n8k32.f32.e5m2.e5m2", "da, db, keep, 1, 1")
DENSE(4, e4m3, e5m2, f16, "m64n16k32.f16.e4m3.e5m2", "da, db, keep, 1, 1")
DENSE(12, integer, integer, integer, "m64n24k32.s32.s8.u8", "da, db, keep")
DENSE(4, integer, integer, integer, "m64n8k32.s32.u8.s8.satfinite", A4 ", db, keep")
DENSE(4, integer, integer, integer, "m64n8k256.s32.b1.b1.and.popc", "da, db, keep")
DENSE(4, integer, integer, integer, "m64n8k256.s32.b1.b1.and.popc", A4 ", db, keep")
SPARSE(12, bf16, bf16, f32, "m64n24k32.f32.bf16.bf16", "da, db, meta, 1, keep, 1, -1, 0, 0")
SPARSE(4, f16, f16, f16, "m64n16k32.f16.f16.f16", "da, db, meta, 0, keep, 1, 1, 1, 1")
SPARSE(4, f32, f32, f32, "m64n8k16.f32.tf32.tf32", "da, db, meta, 1, keep, 1, 1")
SPARSE(4, e4m3, e5m2, f32, "m64n8k64.f32.e4m3.e5m2", A4 ", db, meta, 0, keep, 1, 1")
SPARSE(4, integer, integer, integer, "m64n8k64.s32.s8.s8", "da, db, meta, 0, keep")

/// Later turns start off the swizzle's pattern, and the last ones say so in the base offset.
u64 randomDescriptor(Random& random, int turn) {
    const u64 mode = turn % 4, rowBytes = mode == 0 ? 16 : 256 >> mode;
    const u64 rows = turn < 8 ? 0 : random.between(1, 7);
    const u64 start = 1024 * random.below(3) + 128 * rows + (rowBytes == 128 ? 64 * random.below(2) : 0);
    const u64 leading = 8 * rowBytes * random.between(1, 2), stride = 8 * rowBytes * random.between(1, 2);
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | (turn < 12 || mode == 0 ? 0 : rows) << 49 | mode << 62;
}

/// With a unit matrix as A, and each element of B its own place, the sums show where B is read.
void showPlaces(Bytes& a, Bytes& b, Bytes& sums) {
    u16* const ones = reinterpret_cast<u16*>(a.data());
    for (u32 at = 0; at < a.size() / 2; ++at) {
        const u32 lane = at / 8 % 32, row = lane / 4 + (at & 2) * 4, column = lane % 4 * 2 + at % 2 + (at & 4) * 2;
        ones[at] = row == column ? 0x3C00 : 0;
    }
    for (u32 at = 0; at < b.size() / 2; ++at)
        reinterpret_cast<u16*>(b.data())[at] = 0x400 + at % 0x7000;
    sums.assign(sums.size(), 0);
}

void tryForm(u32 number, int turn, bool showsPlaces) {
    const Form& form = forms[number];
    Random random{number * 100 + turn};
    const Spread spread = Spread((turn + turn / 4) % 4);
    Bytes shared = randomNumbers(random, halfBytes, form.a, spread);
    Bytes b = randomNumbers(random, halfBytes, form.b, spread == Tiny ? Close : spread);
    Bytes a = randomNumbers(random, 128 * 16, form.a, spread);
    Bytes c = randomNumbers(random, 128 * 4 * form.registers, form.sum, spread);
    const u64 descriptorA = randomDescriptor(random, turn ^ 1), descriptorB = randomDescriptor(random, turn);
    if (showsPlaces)
        showPlaces(a, b, c);
    shared.insert(shared.end(), b.begin(), b.end());
    const DeviceBytes tiles(shared), fragments(a), sums(c), sparsity(randomSparsity(random, 128 * 4, form.a.bits == 32 && form.a.exponentBits > 0));
    cudaFuncSetAttribute(form.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, 2 * halfBytes);
    form.kernel<<<1, 128, 2 * halfBytes>>>({tiles.get(), fragments.get(), sparsity.get(), sums.get(), descriptorA, descriptorB, turn % 5 != 4});
    sums.print(format("%u.%d%s", number, turn, showsPlaces ? " places" : "") + (printsAll ? format(" %lx", descriptorB) : ""));
}

int main(int count, char**) {
    printsAll = count > 1;
    for (u32 number = 0; number < forms.size(); ++number) {
        printf("%s\n", forms[number].text.c_str());
        for (int turn = 0; turn < 16; ++turn) {
            if (number < 4)
                tryForm(number, turn, true);
            if (turn < 8 || number < 6)
                tryForm(number, turn, false);
        }
    }
}
