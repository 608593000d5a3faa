#include "core/compile/kernel_list.h"
#include "core/project/project_file.h"
#include "core/setup/argument_slots.h"
#include "core/setup/guess/signature_guess.h"
#include "core/setup/signature.h"
#include "tests/core/compile/workbench.h"
#include "tests/support/checks.h"
#include "tests/support/test_registry.h"

#include <random>

namespace kp::test {
namespace {

std::string slotsOf(const Kernel& kernel) {
    std::string text;
    for (const ArgumentSlot& slot : argumentSlots(kernel)) {
        const Type& value = slot.type.isNumeric() ? slot.type : slot.type.element();
        text += fmt::format("{} {}@{} {} {}; ", slot.path, slot.type.size, slot.offset, nameOf(value.scalar),
                            value.isConst);
    }
    return text;
}

Kernel kernelOfSizes(std::initializer_list<std::uint64_t> sizes) {
    Kernel kernel{.name = "k"};
    for (const std::uint64_t size : sizes)
        kernel.parameters.push_back({"", Type::arrayOf(Type::ofScalar(Scalar::U8, "byte"), size)});
    return kernel;
}

std::string guessFor(const std::string& source, int capability, bool seesPtx) {
    Workbench bench(source);
    bench.request.target = {capability};
    const CompileOutput output = bench.compiler.compile(bench.request, {});
    std::vector<Kernel> kernels = listKernels(output);
    guessParameters(kernels, seesPtx ? output.ptx : "");
    const std::string guess = guessedSignature(kernels.at(0));
    return slotsOf(withSignature(kernels[0], guess)) == slotsOf(kernels[0]) ? guess : "It does not read back: " + guess;
}

} // namespace

class SignatureTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void laysTypesOutAsTheCompilerDoes() {
        const std::string builtIn = "bool a, unsigned char b, short int c, unsigned d, long long unsigned e, size_t f, "
                                    "half g, __nv_bfloat16 h, double i, float const* __restrict__ j, const float4* k, "
                                    "char3 l, double2 m, dim3 n, void* o, int** p, ";
        const std::string fields = "{ char tag; float4 v; short s[3], t; int* data; struct { int3 q; char r; } in; }";
        Workbench bench(fmt::format("#include <cuda_bf16.h>\n#include <cuda_fp16.h>\nstruct S {};\n"
                                    "__global__ void run({}S view) {{}}",
                                    fields, builtIn));
        const Kernel compiled = bench.kernel();
        QCOMPARE(slotsOf(withSignature(compiled, builtIn + "struct " + fields + " view")), slotsOf(compiled));
    }

    void takesShortForms() {
        const Kernel kernel = kernelOfSizes({4, 8, 24});
        QCOMPARE(guessedSignature(withSignature(kernel, "void k(std::uint32_t, float16 *x, byte raw[2][12])")),
                 "uint32_t arg0, float16* x, byte raw[2][12]");
        QVERIFY(withSignature(kernelOfSizes({}), "void").parameters.empty());
    }

    void saysWhatIsWrong() {
        const Kernel kernel = kernelOfSizes({4, 8});
        KP_REFUSES(withSignature(kernel, "int n"),
                   "Signature: It has 1 parameter, but k takes 2, whose sizes in bytes are 4, 8.");
        KP_REFUSES(withSignature(kernel, "int n, float x"),
                   "Parameter 2, 'float x': It has 4 bytes, but the kernel takes 8");
        KP_REFUSES(withSignature(kernel, "int n, View v"), "'View' is not a built-in type");
        KP_REFUSES(withSignature(kernel, "int n, float* n"), "An earlier parameter has that name");
        KP_REFUSES(withSignature(kernel, "int n, float x[]"), "For a buffer, write a pointer");
        KP_REFUSES(withSignature(kernel, "int n,"), "A type is missing");
        KP_REFUSES(withSignature(kernel, "int n, float& x"), "'&' was not expected");
        KP_REFUSES(withSignature(kernel, "int n, void x"), "Only a pointer");
        KP_REFUSES(withSignature(kernel, "int n, struct { int a; int a; } x"), "a name of its own");
        KP_REFUSES(withSignature(kernel, "int n, int" + std::string(100, '*')), "nested too deeply");
        KP_REFUSES(withSignature(kernel, "int n, int x[1000000][1000000]"), "too large");
    }

    void survivesAnyText() {
        constexpr std::array words{"int ", "float4 ", "struct ", "{",  "}", ";", ",",     "*",
                                   "[",    "]",       "2",       "x ", "(", ")", "const "};
        const Kernel kernel = kernelOfSizes({8});
        std::mt19937 random(1); // NOLINT(cert-msc51-cpp): the same inputs in every run.
        int accepted = 0;
        for (int round = 0; round < 20'000; ++round) {
            std::string text;
            for (std::size_t count = random() % 9; count > 0; --count)
                text += words.at(random() % words.size());
            accepted += errorOf([&] { withSignature(kernel, text); }).starts_with("Signature: ") ? 0 : 1;
        }
        QVERIFY(accepted > 0 && accepted < 1'000);
    }

    void guessesFromWhatTheBinaryShows() {
        const std::string kernel = "__global__ void k(float a, long long n, const double* x, const unsigned char* m, "
                                   "float* y) { if (threadIdx.x < n) y[n] = a * float(x[n] + m[threadIdx.x]); }";
        for (const int capability : {80, 120}) { // From sm_100 on, PTX has only bits for types in loads and stores.
            QCOMPARE(guessFor("extern \"C\" " + kernel, capability, true),
                     "float arg0, long long n, const double* arg2, const uint8* arg3, float* arg4");
        }
        QCOMPARE(guessFor("extern \"C\" __global__ void k(int n, short s, int* x) {}", 80, false),
                 "int n, short arg1, float* arg2");
        QCOMPARE(guessFor("template <class, int> struct P { int a[3]; };\n"
                          "__global__ void k(P<int, 2> p, P<int, 2>* q, unsigned u, const int2* v) {}",
                          80, false),
                 "byte arg0[12], void* arg1, unsigned int n, const int2* arg3");
    }

    void isKeptInAProject() {
        Project project = Project::forSource("/home/k.cubin");
        project.launches["k"].signature = "int n, struct { float* p; } v";
        QVERIFY(parseProject(formatProject(project, "/home/k.kpad"), "/home/k.kpad") == project);
    }
};

KP_TEST(SignatureTest)

} // namespace kp::test

#include "signature_test.moc"
