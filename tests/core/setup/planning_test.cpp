#include "core/device/launch_limits.h"
#include "core/expr/simplification.h"
#include "core/machine/build_flow.h"
#include "core/machine/run_flow.h"
#include "core/project/form/launch_form.h"
#include "core/project/project_launch.h"
#include "core/setup/argument_slots.h"
#include "core/setup/guess/named_values.h"
#include "tests/support/checks.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <random>

using namespace kp;
using namespace kp::test;

class PlanningTest : public QObject {
    Q_OBJECT

    Sandbox m_sandbox;
    BuildFlow m_builds{m_sandbox.environment()};
    Project m_project;
    std::shared_ptr<const Build> m_build;

    void compile(const std::string& source, std::vector<Define> defines = {}) {
        m_project = Project::forSource(m_sandbox.write("k.cu", source));
        m_project.build.defines = std::move(defines);
        const BuildResult result = m_builds.build({m_project}, Target{90});
        if (!result.build)
            throw badInput("{}", result.log);
        m_build = result.build;
    }

    const Kernel& kernel() const { return m_build->kernels.at(0); }

    PlannedLaunch plan(const LaunchSetup& setup = {}) {
        m_project.launches[kernel().name] = setup;
        return planLaunch(m_project, *m_build, kernel());
    }

    std::string summary(const LaunchSetup& setup = {}) {
        const LaunchPlan launch = plan(setup).plan;
        std::string text = fmt::format("({}) ({}) {}", toString(launch.first().grid), toString(launch.first().block),
                                       launch.first().sharedBytes);
        for (const BufferSpec& buffer : launch.buffers)
            text += fmt::format(" {}:{}:{}", buffer.name, buffer.description(), nameOf(buffer.fill));
        return text;
    }

    static constexpr const char* saxpy =
        "__global__ void saxpy(int n, float a, const float* x, float* y) {"
        "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] += a * x[i]; }";

private Q_SLOTS:
    void castsGiveTypesAndOffsets() {
        compile("struct Node { int value; Node* next; };"
                "__global__ void k(Node** head, void* x, float* end) { *end = (*head)->value; }");
        const LaunchSetup linked{.grid = "1",
                                 .arguments = {{"head", "array([0x7ff1000000000000])"},
                                               {"x", "(double*)zeros(4 + 2) + 2 - 1"},
                                               {"end", "(float*)x + x.size"}},
                                 .buffers = {{"nodes", "(Node*)zeros(3)"}},
                                 .pointers = "head, nodes",
                                 .addresses = {{"nodes", "0x7ff1000000000000"}}};
        QCOMPARE(summary(linked), "(1) (256) 0 nodes:Node[3]:constant head:Node*[1]:values x:double[6]:constant");
        QCOMPARE(std::get<AsPointer>(plan(linked).plan.calls[0].bufferAt(2, 0)->kind).offset, 8 + 6 * 4);
        const auto row = describeLaunch(m_project, *m_build, kernel()).arguments.back();
        QCOMPARE(row.id.name + ' ' + row.typed + ' ' + row.value, "nodes (Node*)zeros(3) 48 B");

        const auto changed = [&](std::vector<NamedText> LaunchSetup::*list, const char* name, const char* text) {
            LaunchSetup setup = linked;
            setText(setup.*list, name, text);
            return plan(setup);
        };
        KP_REFUSES(changed(&LaunchSetup::arguments, "x", "(Tree*)zeros(1)"), "Argument x: 'Tree' is no built-in type");
        KP_REFUSES(changed(&LaunchSetup::arguments, "x", "(float*)end + 1"), "in a circle");
        KP_REFUSES(changed(&LaunchSetup::arguments, "end", "(float*)x + 0.5"), "a whole number");
        KP_REFUSES(changed(&LaunchSetup::arguments, "end", "(float*)device.gone"), "no __constant__ or __device__");
        KP_REFUSES(changed(&LaunchSetup::buffers, "nodes", "zeros(3)"), "Buffer nodes: Write its type");
        KP_REFUSES(changed(&LaunchSetup::addresses, "nodes", "0"), "Address of nodes: It must be");
        KP_REFUSES(changed(&LaunchSetup::addresses, "x", "0x7ff1000000000030"), "It would touch nodes");
        KP_REFUSES(changed(&LaunchSetup::addresses, "y", "1 << 40"), "There is no buffer 'y'");
        KP_CONTAINS(describeLaunch(m_project, *m_build, kernel()).arguments.back().problem, "no buffer 'y'");
        KP_REFUSES(changed(&LaunchSetup::padding, "x", "00000000000000zz"), "hexadecimal");
    }

    void guessesFollowOneAnother() {
        compile(saxpy);
        QCOMPARE(summary(), "(4096) (256) 0 x:float[1048576]:uniform y:float[1048576]:constant");
        QCOMPARE(summary({.block = "100", .arguments = {{"n", "1e3 + 1"}}}),
                 "(11) (100) 0 x:float[1001]:uniform y:float[1001]:constant");
        QCOMPARE(summary({.variables = {{"n", "2 * half"}, {"half", "4"}}}),
                 "(1) (256) 0 x:float[8]:uniform y:float[8]:constant");
        QCOMPARE(plan().work.bytes.value(), 8388608.0);
        QVERIFY(!plan().work.flops);
        QCOMPARE(plan({.flops = "2 * y.size"}).work.flops.value(), 2097152.0);
    }

    void guessesReadTheKernelsCode() {
        compile("__global__ void k(const int* in, int* out, int width, int height) {"
                "  out[(blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x] = in[height]; }");
        QCOMPARE(summary({.arguments = {{"width", "40"}, {"height", "17"}}}),
                 "(3, 2) (16, 16) 0 in:int[17, 40]:integers out:int[17, 40]:constant");
        compile("__global__ void __launch_bounds__(96) k(double* x) { extern __shared__ double s[]; *x = "
                "s[threadIdx.x]; }");
        QCOMPARE(summary(), "(16384) (64) 1024 x:double[1048576]:uniform");
        compile(R"(__global__ void k() { printf("hello\n"); })");
        QCOMPARE(summary(), "(2) (4) 0");
        compile(saxpy, {{"BLOCK", "(64 * 2u)"}});
        KP_CONTAINS(summary(), "(8192) (128)");
    }

    void guessesFollowTheKernelsIndexing() {
        const auto guessFor = [&](const std::string& parameters, const std::string& body) {
            compile(fmt::format("#define I (blockIdx.x * blockDim.x + threadIdx.x)\n__global__ void k({}) {{ {} }}",
                                parameters, body));
            return replaceAll(replaceAll(summary(), ":uniform", ""), ":constant", "");
        };
        QCOMPARE(
            guessFor("float* c, int n", "c[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x] = 1;"),
            "(8, 8) (32, 32) 0 c:float[256, 256]");
        QCOMPARE(guessFor("float* x", "__shared__ float s[128]; s[threadIdx.x] = x[I]; __syncthreads(); x[I] = s[5];"),
                 "(8192) (128) 0 x:float[1048576]");
        QCOMPARE(guessFor("float* x", "int i = blockIdx.x * blockDim.x * 2 + threadIdx.x; x[i] = x[i + blockDim.x];"),
                 "(2048) (256) 0 x:float[1048576]");
        QCOMPARE(guessFor("float* a, int n", "int i = I; for (int j = 0; j < n; ++j) a[i * n + j] = j;"),
                 "(1) (256) 0 a:float[256, 256]");
        QCOMPARE(guessFor("float* a, int n", "a[blockIdx.x * n + threadIdx.x] = 1;"),
                 "(256) (256) 0 a:float[256, 256]");
        QCOMPARE(guessFor("const float* rgb, float* gray, int n", "int i = I; if (i < n) gray[i] = rgb[3 * i + 2];"),
                 "(4096) (256) 0 rgb:float[1048576, 3] gray:float[1048576]");
        QCOMPARE(guessFor("float* x, int n", "int i = 4 * I; if (i < n) *(float4*)(x + i) = {};"),
                 "(1024) (256) 0 x:float[1048576]");
        QCOMPARE(guessFor("float* x, int N, int C, int H, int W", "if (I < N * C * H * W) x[I] = 1;"),
                 "(256) (256) 0 x:float[16, 16, 16, 16]");
    }

    void guessesKnowRowsAndMatrices() {
        compile("__global__ void k(float* a, int N, int C) { int r = blockIdx.x * blockDim.x + threadIdx.x;"
                "  if (r < N) for (int c = 0; c < C; ++c) a[r * C + c] = 1; }");
        QCOMPARE(summary({.arguments = {{"N", "1024"}, {"C", "8"}}}), "(4) (256) 0 a:float[1024, 8]:uniform");
        compile("__global__ void k(float* C, const float* A, const float* B, int M, int N, int K) {}");
        KP_CONTAINS(summary({.arguments = {{"M", "2"}, {"N", "3"}, {"K", "5"}}}),
                    "C:float[2, 3]:constant A:float[2, 5]:uniform B:float[5, 3]");
        compile("__global__ void k(float* x) { x[blockIdx.x * blockDim.x + threadIdx.x] = 1;"
                R"(  if (blockIdx.x + blockIdx.y + threadIdx.x == 0) printf("%d", blockIdx.z); })");
        QCOMPARE(summary(), "(4096) (256) 0 x:float[1048576]:uniform");
    }

    void theSourcesLaunchFollowsTheUsersValues() {
        const auto withHost = [&](const std::string& host) {
            compile(fmt::format("{}\nint main() {{ float *x, *y; {} }}", saxpy, host));
        };
        const auto originOf = [&](const FieldId& id) {
            const CompletedSetup completed = completedSetupFor(m_project, kernel());
            return nameOf(std::ranges::find(completed.origins, id, &Provenance::id)->origin);
        };
        withHost("int n = 1000; cudaMalloc(&x, (n + 2) * 4); saxpy<<<n / 128 + 1, 128>>>(n, 0, x + 1, x);");
        QCOMPARE(summary({.arguments = {{"n", "256"}}}), "(3) (128) 0 x:float[258]:uniform");
        QCOMPARE(originOf({SetupField::Grid}), "source");
        QCOMPARE(std::get<AsPointer>(plan().plan.calls[0].bufferAt(3, 0)->kind).offset, 0);

        withHost("cudaMalloc(&x, 1024); cudaMalloc(&y, 1024); saxpy<<<4, 64>>>(256, 2, x, y);");
        QCOMPARE(summary({.arguments = {{"n", "100"}}}), "(4) (64) 0 x:float[100]:uniform y:float[100]:constant");
        QCOMPARE(originOf({SetupField::Grid}), "source");
        KP_CONTAINS(summary({.arguments = {{"n", "640"}}}), "(10) (64) 0 x:float[640]");
        QCOMPARE(originOf({SetupField::Grid}), "guess");
        KP_CONTAINS(summary({.block = "128"}), "(2) (128) 0 x:float[256]");

        withHost("saxpy<<<1, 32>>>(0, 2, nullptr, y);");
        QCOMPARE(summary(), "(1) (32) 0 y:float[32]:constant");
        QCOMPARE(plan().values.at(1).name + plan().values.at(1).text, "n0");
    }

    void simplifyingKeepsTheValue() {
        std::mt19937 random(5);
        const std::function<std::string(int)> term = [&](int depth) -> std::string {
            if (depth == 0 || random() % 5 == 0)
                return std::array{"a", "b", "1", "7", "8", "2.5"}.at(random() % 6);
            const std::string left = term(depth - 1);
            const std::string right = term(depth - 1);
            constexpr std::array forms{"({} + {})",
                                       "({} * {})",
                                       "({} / {})",
                                       "abs({} - {})",
                                       "(({0} + {1} - 1) / {1})",
                                       "({} < {} ? a : b)",
                                       "(floor(1.0 * {}) + {})"};
            return fmt::format(fmt::runtime(forms.at(random() % forms.size())), left, right);
        };
        NamedValues values;
        values.set("a", "37");
        values.set("b", "5");
        for (int round = 0; round < 1000; ++round) {
            const std::string text = term(3);
            if (const auto value = values.numberOf(text);
                value && !contains(text, "/ abs") && std::isfinite(value->toDouble()))
                QVERIFY2(value == values.numberOf(simplified(text)), text.c_str());
        }
    }

    void sizeFollowsAGivenBuffer() {
        compile(saxpy);
        QCOMPARE(summary({.arguments = {{"x", "ones(1000)"}}}),
                 "(4) (256) 0 x:float[1000]:constant y:float[1000]:constant");
        KP_CONTAINS(summary({.arguments = {{"x", "ones(2 * n)"}}}), "y:float[1048576]");
        KP_CONTAINS(summary({.block = "32, 8", .arguments = {{"n", "64"}}}), "(2) (32, 8) 0 x:float[64]");
    }

    void parametersHaveTheBytesThatCppWouldGiveThem() {
        struct Tap {
            short offset;
            double gain;
        };
        struct Job {
            unsigned low : 3;
            int wide : 13;
            std::array<float, 3> weights;
            std::array<Tap, 2> taps;
            const int* data;
        };
        compile("struct Tap { short offset; double gain; };"
                "struct Job { unsigned low : 3; int wide : 13; float weights[3]; Tap taps[2]; const int* data; };"
                "enum class Mode : unsigned char { Off, On = 200 };"
                "__global__ void k(Job job, int2 v, Mode mode, bool flag, int* alias) {}");
        std::vector<std::string> paths;
        for (const ArgumentSlot& slot : argumentSlots(kernel()))
            paths.push_back(slot.path);
        QCOMPARE(join(paths, " "),
                 "job.low job.wide job.weights job.taps[0].offset job.taps[0].gain job.taps[1].offset "
                 "job.taps[1].gain job.data v.x v.y mode flag alias");

        const LaunchPlan launch =
            plan({.arguments = {{"v.y", "v.x * 2"},
                                {"v", "{-7, 0}"},
                                {"mode", "On"},
                                {"flag", "false"},
                                {"job", "6, -1000, {1, 2, 3}, {{4, 0.5}, {5, 1e300}}, zeros(2, 2)"},
                                {"alias", "job.data"}}})
                .plan;
        QCOMPARE(launch.first().parameters.at(0).size(), sizeof(Job));
        const auto job = loadRaw<Job>(launch.first().parameters[0].data());
        QVERIFY(job.low == 6 && job.wide == -1000 && job.weights[2] == 3 && job.taps[1].offset == 5 &&
                job.taps[1].gain == 1e300);
        QVERIFY((loadRaw<std::array<int, 2>>(launch.first().parameters[1].data()) == std::array{-7, -14}));
        QVERIFY(launch.first().parameters[2] == Bytes{200} && launch.first().parameters[3] == Bytes{0});
        QCOMPARE(launch.buffers.size(), 1U);
        QCOMPARE(launch.calls.front().buffers.size(), 2U);
        QCOMPARE(launch.calls.front().buffers[0].offset, offsetof(Job, data));

        KP_REFUSES(plan({.arguments = {{"job.low", "8"}}}), "Argument job.low: 8 does not fit a 3-bit field");
        KP_REFUSES(plan({.arguments = {{"job.weights", "1, 2"}}}), "Give 3 values");
        KP_REFUSES(plan({.arguments = {{"v", "1, 2, 3"}}}), "int2 has 2 parts");
        KP_REFUSES(plan({.arguments = {{"mode", "Fast"}}}), "It has Off, On");
        KP_REFUSES(plan({.arguments = {{"flag", "2"}}}), "does not fit bool");
        KP_REFUSES(plan({.arguments = {{"alias", "job.data"}, {"job.data", "alias"}}}), "in a circle");
    }

    void errorsNameTheFieldAtFault() {
        compile(saxpy, {{"T", "float"}});
        KP_REFUSES(plan({.arguments = {{"n", "2**31"}}}), "Argument n: 2147483648 does not fit int32");
        KP_REFUSES(plan({.arguments = {{"a", "1e39"}}}), "Argument a: 1e+39 is too large");
        KP_REFUSES(plan({.arguments = {{"n", "x.size"}}}), "depends on itself");
        KP_REFUSES(plan({.variables = {{"unused", "1 / 0"}}}), "Variable unused: Division by zero");
        KP_REFUSES(plan({.variables = {{"2x", "1"}}}), "Variable 2x: A name");
        KP_REFUSES(plan({.grid = "0"}), "Grid: A size must be");
        KP_REFUSES(plan({.block = "1, 2, 3, 4"}), "Block: Give one to three");
        KP_REFUSES(plan({.block = "gridDim.x"}), "depends on itself");
        KP_REFUSES(plan({.block = "T"}), "The define T is 'float', which is not a number");
        KP_REFUSES(plan({.sharedBytes = "-1"}), "Shared memory: -1 does not fit");
        KP_REFUSES(plan({.flops = "nan"}), "FLOPs: ");
        KP_REFUSES(spreadOverSlots(kernel(), {{"z", "1"}}),
                   "There is none in saxpy(int n, float a, const float* x, float* y)");
        KP_CONTAINS(summary({.arguments = {{"removed", "1"}}}), "(4096)");

        LaunchSetup chain;
        for (int link = 0; link < 1000; ++link)
            chain.variables.push_back({fmt::format("v{}", link), fmt::format("v{}", link + 1)});
        KP_REFUSES(plan(chain), "limit of 64 steps");
    }

    void anyTextGivesAPlanOrASetupError() {
        compile(saxpy);
        const std::vector<std::string> words{"n",   "a",     "x",          "y.size",    "(",      ")", ",", "{", "}",
                                             "'",   "rand",  "full",       "arange",    "zeros(", "1", "-", "*", "<<",
                                             "0.5", "1e400", "blockDim.x", "gridDim.y", "null",   " ", "."};
        std::mt19937 random(11);
        int planned = 0;
        for (int round = 0; round < 3000; ++round) {
            LaunchSetup setup{.arguments = {{"n", ""}, {"x", ""}}};
            const std::array fields{&setup.grid,
                                    &setup.block,
                                    &setup.cluster,
                                    &setup.sharedBytes,
                                    &setup.arguments[0].text,
                                    &setup.arguments[1].text};
            std::string& field = *fields.at(random() % fields.size());
            for (auto count = random() % 6; count > 0; --count)
                field += words[random() % words.size()];
            try {
                QVERIFY(plan(setup).plan.first().grid.volume() > 0);
                ++planned;
            } catch (const SetupError& error) {
                QVERIFY(!error.problem().empty());
            }
        }
        QVERIFY(planned > 300);
    }

    void limitsAreNamed() {
        const DeviceInfo device{.name = "Model",
                                .capability = 86,
                                .maxThreadsPerBlock = 1024,
                                .maxBlock = {1024, 1024, 64},
                                .maxGrid = {INT32_MAX, 65535, 65535},
                                .maxSharedBytesPerBlock = 101376};
        const auto check = [&](const LaunchSetup& setup, std::uint32_t threads = 1024) {
            checkLaunchLimits(plan(setup).plan.first(), device, {threads, 128, 400});
        };
        compile(saxpy);
        check({.block = "1024", .sharedBytes = "101376 - 400"});
        KP_REFUSES(check({.block = "32, 33"}), "limit of the Model is 1024 threads per block");
        KP_REFUSES(check({.grid = "1", .block = "2**31, 2**31, 4"}), "1024 threads per block");
        KP_REFUSES(check({.block = "1, 1, 65"}), "Its z size is 65, but the limit of the Model is 64");
        KP_REFUSES(check({.grid = "1, 65536"}), "Its y size is 65536");
        KP_REFUSES(check({.block = "513"}, 512), "at 128 registers a thread the limit is 512");
        KP_REFUSES(check({.sharedBytes = "101376 - 399"}), "limit of 101376 per block");
        KP_REFUSES(check({.cluster = "2"}), "has no clusters");
        compile("__global__ void __launch_bounds__(64) k() {}");
        KP_REFUSES(check({.block = "65"}), "__launch_bounds__ set a limit of 64");

        m_project.targets = {{90}, {80}};
        QCOMPARE(targetToRun(m_project, device).name(), "sm_80");
        m_project.targets = {{90}};
        KP_REFUSES(targetToRun(m_project, device), "sm_90 cannot run on the Model, which is sm_86");
    }

    void choosesAmongDevices() {
        const DeviceList devices{
            .gpus = {{.id = {.index = 0}, .name = "NVIDIA A10"}, {.id = {.index = 1}, .name = "NVIDIA H100"}}};
        QCOMPARE(chooseDevice(devices, "auto").id.index, 0U);
        QCOMPARE(chooseDevice(devices, "gpu:1").id.index, 1U);
        QCOMPARE(chooseDevice(devices, "h100").id.index, 1U);
        KP_REFUSES(chooseDevice(devices, "gpu:2"), "This machine has gpu:0 (NVIDIA A10), gpu:1 (NVIDIA H100)");
        QVERIFY(chooseDevice({.problem = "No driver."}, "auto").id.kind == DeviceKind::Simulator);
        KP_REFUSES(chooseDevice({.problem = "No driver."}, "gpu"), "No driver.");
    }
};

KP_TEST(PlanningTest)
#include "planning_test.moc"
