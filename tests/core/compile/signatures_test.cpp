#include "core/base/text.h"
#include "core/compile/kernel_list.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

namespace kp::test {
namespace {

/// "{a@0:int32 b@4.3/5:uint32}": each field's name, byte, and for a bit-field its first bit and width.
std::string layoutOf(const Type& type) {
    std::vector<std::string> parts;
    switch (type.kind) {
    case TypeKind::Opaque:
        return "?" + type.name;
    case TypeKind::Scalar:
        return std::string(nameOf(type.scalar));
    case TypeKind::Pointer:
        return (type.element().isConst ? "const " : "") + layoutOf(type.element()) + '*';
    case TypeKind::Array:
        return fmt::format("[{}]{}", type.count, layoutOf(type.element()));
    case TypeKind::Enum:
        for (const Enumerator& each : type.enumerators)
            parts.push_back(fmt::format("{}={}", each.name, each.value));
        return fmt::format("{}({})", nameOf(type.scalar), join(parts, " "));
    case TypeKind::Struct:
        break;
    }
    for (const Member& each : type.members) {
        const std::string bits = each.bitWidth != 0 ? fmt::format(".{}/{}", each.bitOffset, each.bitWidth) : "";
        parts.push_back(fmt::format("{}@{}{}:{}", each.name, each.offset, bits, layoutOf(each.type)));
    }
    return '{' + join(parts, " ") + '}';
}

std::string layoutsOf(const Kernel& kernel) {
    std::vector<std::string> layouts;
    for (const Parameter& parameter : kernel.parameters)
        layouts.push_back(layoutOf(parameter.type));
    return join(layouts, ", ");
}

} // namespace

class SignaturesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void findsEveryKindOfKernel_data() {
        QTest::addColumn<QString>("target");
        QTest::addColumn<bool>("isDebug");
        QTest::newRow("release") << "sm_90" << false;
        QTest::newRow("debug") << "sm_90" << true;
        QTest::newRow("PTX") << "compute_90" << false;
        QTest::newRow("Blackwell") << "sm_120" << false;
    }

    void findsEveryKindOfKernel() {
        QFETCH(QString, target);
        QFETCH(bool, isDebug);
        Workbench bench(R"cuda(
            #define KERNEL(name) __global__ void name(int made##ByMacro)
            // __global__ void commented(int no) {}
            __global__ void declared(int early);
            __global__ void declared(int late) {}
            __global__ void plain(int n, const float* __restrict__ x) {}
            __global__ void bare() {}
            __global__ void unnamed(int, float b, int) {}
            extern "C" __global__ void fromC(double d) {}
            static __global__ void internal(short s) {}
            namespace { __global__ void hidden(char c) {} }
            namespace a::b { __global__ void nested(bool flag) {} }
            __global__ void fill(int* whole) {}
            __global__ void fill(float* real) {}
            template <typename T, int N> __global__ void scale(T* data, T by) {}
            template <typename... Ts> __global__ void variadic(int first, Ts... rest) {}
            KERNEL(generated) {}
        )cuda");
        bench.request.target = Target::parse(target.toStdString());
        bench.request.options.isDebug = isDebug;
        bench.request.options.instances = {"scale<float,2+2>", "scale<int, 1>", "variadic<float, char>"};
        for (const auto& [name, signature] : std::to_array<std::pair<const char*, const char*>>({
                 {"declared", "declared(int late)"},
                 {"plain", "plain(int n, const float* x)"},
                 {"bare", "bare()"},
                 {"unnamed", "unnamed(int arg0, float b, int arg2)"},
                 {"fromC", "fromC(double d)"},
                 {"internal", "internal(short s)"},
                 {"hidden", "hidden(char c)"},
                 {"nested", "a::b::nested(bool flag)"},
                 {"fill(int *)", "fill(int* whole)"},
                 {"_Z4fillPf", "fill(float* real)"},
                 {"scale<float,2+2>", "scale<float, 4>(float* data, float by)"},
                 {"scale<int,1>", "scale<int, 1>(int* data, int by)"},
                 {"variadic", "variadic<float, char>(int first, float rest, char rest2)"},
                 {"generated", "generated(int madeByMacro)"},
             }))
            QCOMPARE(signatureOf(bench.kernel(name)), signature);
        QCOMPARE(bench.build().build->kernels.size(), 14U);
        QCOMPARE(bench.compiler.compiles, 1);
        KP_REFUSES(bench.kernel("fill"), "'fill(int*)'");
        KP_REFUSES(bench.kernel(""), "Choose one kernel");
        KP_REFUSES(bench.kernel("commented"), "There is no kernel 'commented'");
    }

    void explainsMissingInstances() {
        Workbench bench("template <int N> __global__ void k() {}");
        KP_REFUSES(bench.kernel(), "name an instance");
        bench.request.options.instances = {"k<float>"};
        const BuildResult result = bench.build();
        QCOMPARE(result.diagnostics.size(), 1U);
        KP_CONTAINS(result.diagnostics[0].message, "cannot instantiate 'k<float>'");
        QVERIFY(namesTemplateInstance("k<1>") && !namesTemplateInstance("fill(Pair<int>)"));
    }

    void readsLayouts() {
        Workbench bench(R"cuda(
            #include <cuda_bf16.h>
            #include <cuda_fp16.h>
            enum Plain { Low = -2, High = 7 };
            enum class Small : unsigned char { Off, Full = 200 };
            enum class Wide : unsigned { Top = 0xFFFFFFFF };
            enum class Tiny : signed char { Back = -1 };
            struct Padded { char c; double d; short grid[2][3]; static constexpr int unstored = 1; };
            struct Bits { unsigned a : 3; int b : 7; unsigned : 2; bool c : 1; long long d : 40; };
            struct Left { int l; };
            struct Right { float r; };
            struct Empty {};
            struct Derived : Empty, Left, Right { char own; };
            struct Holder { union { int i; float f; }; Left inner; };
            struct Node { Node* next; };
            using Index = unsigned long long;
            __global__ void integers(signed char, unsigned short, long, Index, __int128, bool) {}
            __global__ void floats(half, __nv_bfloat16, double, const volatile half*) {}
            __global__ void vectors(float3, uchar2, half2) {}
            __global__ void enums(Plain, Small, Wide, Tiny) {}
            __global__ void padded(const __grid_constant__ Padded p) {}
            __global__ void bits(Bits) {}
            __global__ void derived(Derived, Holder, Empty) {}
            __global__ void pointers(void*, const int* const, float (*)[4], Node* n) { n->next = n; }
        )cuda");
        for (const auto& [name, layouts] : std::to_array<std::pair<const char*, const char*>>({
                 {"integers", "int8, uint16, int64, uint64, int128, bool"},
                 {"floats", "float16, bfloat16, float64, const float16*"},
                 {"vectors", "{x@0:float32 y@4:float32 z@8:float32}, {x@0:uint8 y@1:uint8}, {x@0:float16 y@2:float16}"},
                 {"enums", "int32(Low=-2 High=7), uint8(Off=0 Full=200), uint32(Top=4294967295), int8(Back=-1)"},
                 {"padded", "{c@0:int8 d@8:float64 grid@16:[2][3]int16}"},
                 {"bits", "{a@0.0/3:uint32 b@0.3/7:int32 c@1.4/1:bool d@1.5/40:int64}"},
                 {"derived", "{l@0:int32 r@4:float32 own@8:int8}, {i@0:int32 inner@4:{l@0:int32}}, {}"},
                 {"pointers", "?void*, const int32*, [4]float32*, {next@0:{next@0:?Node*}*}*"},
             }))
            QCOMPARE(layoutsOf(bench.kernel(name)), layouts);
        QCOMPARE(bench.kernel("padded").parameters.at(0).type.size, 32U);
    }

    void namesAgainOnlyWhenTypesMayHaveChanged() {
        Workbench bench;
        const auto signatureAfter = [&](const char* header, const char* parameter, const char* body) {
            bench.sandbox.write("a.h", header);
            bench.request.source = fmt::format("#include \"a.h\"\n__global__ void k({}) {{ {} }}", parameter, body);
            const Kernel kernel = bench.kernel();
            return fmt::format("{} {} after {}", layoutsOf(kernel), kernel.parameters.at(0).name,
                               bench.namingCompiler.compiles);
        };
        QCOMPARE(signatureAfter("using T = int;", "T* p", "*p = 1;"), "int32* p after 1");
        QCOMPARE(signatureAfter("using T = int;", "T* p", "if (p) { *p = 2; }"), "int32* p after 1");
        QCOMPARE(signatureAfter("using T = float;", "T* p", "*p = 2;"), "float32* p after 2");
        QCOMPARE(signatureAfter("using T = float;", "T* q", "*q = 2;"), "float32* q after 3");
        bench.restart();
        QCOMPARE(signatureAfter("using T = float;", "T* q", "*q = 2;"), "float32* q after 3");
        QCOMPARE(signatureAfter("using T = float;", "T* q", "*q = 3;"), "float32* q after 3");
    }

    void namesAgainWhenABodyStartsToUseAStruct() {
        const std::string head = "struct Point { float x; }; __global__ void k(Point* p)";
        Workbench bench(head + "{}");
        QCOMPARE(signatureOf(bench.kernel()), "k(Point* p)");
        bench.request.source = head + "{ p->x = 1; }";
        QCOMPARE(layoutsOf(bench.kernel()), "{x@0:float32}*");
    }

    void namesUnderAnyFreeOptions() {
        Workbench bench("__global__ void k(float x) {}");
        for (const char* option : {"-G", "-lineinfo", "--dopt=on", "-Xptxas=-dlcm=cg", "--maxrregcount=32", "-rdc=true",
                                   "--Ofast-compile=max", "--minimal", "-restrict"}) {
            bench.request.options.extraOptions = {option};
            for (const bool isDebug : {false, true}) {
                bench.request.options.isDebug = isDebug;
                bench.restart();
                QVERIFY2(signatureOf(bench.kernel()) == "k(float x)", option);
            }
        }
    }

    void namesWhatAssemblesOnlyWhenOptimised() {
        Workbench bench("__global__ void k(int* out) { __shared__ int unused[100000]; if (*out * 0) unused[0] = 1; }");
        QCOMPARE(signatureOf(bench.kernel()), "k(int* out)");
    }

    void givesTheTypesOfTheBuildItself() {
        Workbench bench("#ifdef __CUDACC_DEBUG__\n#define T int\n#else\n#define T float\n#endif\n"
                        "extern \"C\" __global__ void k(T* x) {}");
        QCOMPARE(signatureOf(bench.kernel()), "k(float* x)");
        bench.request.options.extraOptions = {"-G"};
        QCOMPARE(signatureOf(bench.kernel()), "k(int* x)");
    }

    void keepsTheBuildWhenNamingFails() {
        Workbench bench("__global__ void k(float x) {}");
        bench.namingCompiler.beforeCompile = [] { throw systemFailure("The compiler crashed."); };
        QCOMPARE(signatureOf(bench.kernel()), "k(float32 arg0)");
        KP_CONTAINS(formatDiagnostic(bench.build().diagnostics.at(0)),
                    "warning: parameter names and types are unknown");
        bench.namingCompiler.beforeCompile = [] {};
        QCOMPARE(signatureOf(bench.kernel()), "k(float x)");
    }

    void reportsResourcesPerKernel() {
        Workbench bench(R"cuda(
            __global__ void tiled(float* x) { __shared__ float t[256]; t[threadIdx.x] = *x; __syncthreads(); *x = t[1]; }
            __global__ void local(int* x) { int a[64] = {}; a[x[0]] = 1; a[x[1]] += 2; *x = a[x[2]]; }
            __global__ void hungry(volatile float* x) {
                float a[60];
                #pragma unroll
                for (int i = 0; i < 60; ++i) a[i] = x[i];
                #pragma unroll
                for (int i = 0; i < 60; ++i) x[i] = a[59 - i];
            }
        )cuda");
        const auto resourcesOf = [&](const char* name) { return bench.kernel(name).resources.value(); };
        QCOMPARE(resourcesOf("tiled").sharedBytes, 1024U);
        QCOMPARE(resourcesOf("tiled").localBytes, 0U);
        QCOMPARE(resourcesOf("local").localBytes, 256U);
        QVERIFY(resourcesOf("hungry").registers > 60 && resourcesOf("hungry").spillStoreBytes == 0);
        bench.request.options.maxRegisters = 32;
        const KernelResources capped = resourcesOf("hungry");
        QVERIFY(capped.registers <= 32 && capped.spillStoreBytes > 0 && capped.spillLoadBytes > 0);
        bench.request.target.isPtx = true;
        QVERIFY(!bench.kernel("hungry").resources && bench.build().build->cubin.empty());
    }

    void readsLaunchTraits() {
        Workbench bench(R"cuda(
            __device__ __noinline__ void say() { printf("hello"); }
            __global__ void __launch_bounds__(128) flat(int* x) { x[blockIdx.x] = threadIdx.x; }
            __global__ void __cluster_dims__(2, 1, 1) wide(int* x) { extern __shared__ int t[]; *x = t[blockIdx.y]; say(); }
        )cuda");
        const KernelTraits flat = bench.kernel("flat").traits;
        QVERIFY(flat.dimensions == 1 && !flat.prints && !flat.usesDynamicShared && flat.maxBlock == Dim3{128});
        const KernelTraits wide = bench.kernel("wide").traits;
        QVERIFY(wide.dimensions == 2 && wide.prints && wide.usesDynamicShared && wide.requiredCluster == Dim3{2});
    }
};

KP_TEST(SignaturesTest)

} // namespace kp::test

#include "signatures_test.moc"
