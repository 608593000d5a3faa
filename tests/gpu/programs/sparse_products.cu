// mma.sp in each shape and type, on seeded data.
#include "seeded.cuh"

struct Form {
    void (*kernel)(const uint4*, const uint4*, const u32*, uint4*);
    Number a, b, sum;
    const char* text;
};
std::vector<Form> forms;

#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define AB2 "{%4, %5}, {%8, %9}"
#define AB4 "{%4, %5, %6, %7}, {%8, %9, %10, %11}"
#define FORM_ON(line, aType, bType, sumType, sums, factors, text, selector)                                      \
    __global__ void product##line(const uint4* as, const uint4* bs, const u32* sparsity, uint4* ds) {            \
        const uint4 a = as[threadIdx.x], b = bs[threadIdx.x];                                                    \
        uint4& d = ds[threadIdx.x];                                                                              \
        asm volatile("mma." text " " sums ", " factors ", " sums ", %12, " #selector ";"                         \
                     : "+r"(d.x), "+r"(d.y), "+r"(d.z), "+r"(d.w)                                                \
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y), "r"(b.z), "r"(b.w), "r"(sparsity[threadIdx.x])); \
    }                                                                                                            \
    const Form& form##line = forms.emplace_back(Form{product##line, aType, bType, sumType, text " " #selector});
#define EXPANDED(...) FORM_ON(__VA_ARGS__)
#define FORM(a, b, sum, sums, factors, shape, types, selector) \
    EXPANDED(__LINE__, a, b, sum, sums, factors, "sp::ordered_metadata.sync.aligned." shape ".row.col." types, selector)

FORM(f16, f16, f32, D4, AB2, "m16n8k16", "f32.f16.f16.f32", 0)
FORM(f16, f16, f16, D2, AB2, "m16n8k16", "f16.f16.f16.f16", 3)
FORM(bf16, bf16, f32, D4, AB2, "m16n8k16", "f32.bf16.bf16.f32", 2)
FORM(f16, f16, f32, D4, AB4, "m16n8k32", "f32.f16.f16.f32", 0)
FORM(f16, f16, f16, D2, AB4, "m16n8k32", "f16.f16.f16.f16", 1)
FORM(bf16, bf16, f32, D4, AB4, "m16n8k32", "f32.bf16.bf16.f32", 1)
FORM(f32, f32, f32, D4, AB2, "m16n8k8", "f32.tf32.tf32.f32", 1)
FORM(f32, f32, f32, D4, AB4, "m16n8k16", "f32.tf32.tf32.f32", 1)
FORM(integer, integer, integer, D4, AB2, "m16n8k32", "s32.s8.u8.s32", 1)
FORM(integer, integer, integer, D4, AB4, "m16n8k64", "satfinite.s32.u8.s8.s32", 0)
FORM(integer, integer, integer, D4, AB2, "m16n8k64", "s32.s4.u4.s32", 1)
FORM(integer, integer, integer, D4, AB4, "m16n8k128", "s32.u4.s4.s32", 0)
FORM(e4m3, e4m3, f32, D4, AB4, "m16n8k64", "f32.e4m3.e4m3.f32", 0)
FORM(e5m2, e4m3, f32, D4, AB4, "m16n8k64", "f32.e5m2.e4m3.f32", 0)
EXPANDED(__LINE__, f16, f16, f32, D4, AB4, "sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", 0)

int main(int count, char**) {
    constexpr int threads = 128;
    printsAll = count > 1;
    u32 seed = 0;
    for (const Form& form : forms) {
        for (const Spread spread : {Close, Wide, Tiny, AnyBits}) {
            Random random{++seed};
            const DeviceBytes a(randomNumbers(random, threads * 16, form.a, spread));
            const DeviceBytes b(randomNumbers(random, threads * 16, form.b, spread == Tiny ? Close : spread));
            const DeviceBytes sums(randomNumbers(random, threads * 16, form.sum, spread));
            const DeviceBytes sparsity(randomSparsity(random, threads * 4, form.a.bits == 32 && form.a.exponentBits > 0));
            form.kernel<<<1, threads>>>(a.get<uint4>(), b.get<uint4>(), sparsity.get(), sums.get<uint4>());
            sums.print(format("%s, spread %d", form.text, spread));
        }
    }
}
