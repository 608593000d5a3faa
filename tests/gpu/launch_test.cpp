#include "core/data/generator.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

namespace {

constexpr const char* saxpy = R"(
__global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
})";

LaunchSetup oneThread(std::vector<NamedText> arguments) {
    return {.grid = "1", .block = "1", .arguments = std::move(arguments)};
}

} // namespace

class LaunchTest : public QObject {
    Q_OBJECT

    std::unique_ptr<RunRig> m_rig;

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_GPU();
        m_rig = std::make_unique<RunRig>();
    }

    void init() { m_rig->project = Project::forSource(m_rig->project.sourcePath); }

    void computesOnGeneratedBuffersAndNotesWhichWereWritten() {
        const LaunchSetup setup{.arguments = {{"n", "10000019"}, {"a", "2"}, {"x", "rand(n)"}, {"y", "ones(n)"}}};
        for (int round = 0; round < 2; ++round) { // The second reuses the module and the buffers.
            const RunResult result = m_rig->launch(saxpy, setup);
            KP_CONTAINS(outcomeOf(result), "completed");
            QCOMPARE(result.moduleLoad.wasReused, round == 1);
            QVERIFY(result.moduleLoad.milliseconds > 0);
            QVERIFY(result.isBufferWritten == std::vector({false, true}));

            const BufferSpec spec = m_rig->plan(saxpy, setup).plan.buffers.front();
            std::vector<float> expected(spec.elementCount());
            generate(spec, 0, {reinterpret_cast<std::uint8_t*>(expected.data()), spec.bytes()});
            QVERIFY(m_rig->values<float>("x") == expected);
            for (float& value : expected)
                value = 2 * value + 1;
            QVERIFY(m_rig->values<float>("y") == expected);
        }
    }

    void passesScalarsOfEveryKind() {
        const RunResult result = m_rig->launch(R"(
            #include <cuda_bf16.h>
            #include <cuda_fp16.h>
            enum class Mode : short { Slow = -3, Fast = 7 };
            __global__ void echo(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned f,
                                 long long g, unsigned long long h, __int128 i, bool j, Mode k, __half l,
                                 __nv_bfloat16 m, float o, double p, double* out) {
                double all[] = {double(a), double(b), double(c), double(d), double(e), double(f), double(g + (1LL << 62)),
                                double(~h), double(int(i >> 100)), double(j), double(short(k)), float(l), float(m), o, p};
                for (int at = 0; at < 15; ++at) out[at] = all[at];
            })",
                                               oneThread({{"a", "-128"},
                                                          {"b", "255"},
                                                          {"c", "-32768"},
                                                          {"d", "65535"},
                                                          {"e", "-2**31"},
                                                          {"f", "2**32-1"},
                                                          {"g", "-2**62 + 5"},
                                                          {"h", "2**64 - 3"},
                                                          {"i", "9 << 100"},
                                                          {"j", "true"},
                                                          {"k", "Mode::Slow"},
                                                          {"l", "1.5"},
                                                          {"m", "-0.375"},
                                                          {"o", "0.1"},
                                                          {"p", "0.1"},
                                                          {"out", "zeros(15)"}}));
        KP_CONTAINS(outcomeOf(result), "completed");
        const std::vector<double> expected{-128, 255, -32768, 65535, -2147483648.0, 4294967295.0, 5,  2,
                                           9,    1,   -3,     1.5,   -0.375,        0.1F,         0.1};
        QVERIFY(m_rig->values<double>("out") == expected);
    }

    void passesVectorsAndStructsFieldByField() {
        const RunResult result = m_rig->launch(R"(
            struct Base { char tag; };
            struct Tap { short offset; double gain; };
            struct Job : Base { unsigned low : 3; int signedBits : 6; float3 at; int grid[2][2]; Tap taps[2]; const int* data; };
            __global__ void echo(char pad, float4 v, Job job, int* none, double* out, double* same) {
                double all[] = {v.x, v.w, double(job.tag), double(job.low), double(job.signedBits), job.at.z,
                                double(job.grid[1][0]), double(job.taps[1].offset), job.taps[1].gain, double(job.data[2]),
                                double(none == nullptr), double(out == same)};
                for (int at = 0; at < 12; ++at) out[at] = all[at];
            })",
                                               oneThread({{"v", "1, 2, 3, 4"},
                                                          {"job.tag", "'A'"},
                                                          {"job.low", "5"},
                                                          {"job.signedBits", "-20"},
                                                          {"job.at", "{6, 7, 8}"},
                                                          {"job.grid", "{{1, 2}, {3, 4}}"},
                                                          {"job.taps[1]", "-9, 0.25"},
                                                          {"job.data", "arange(10, 20)"},
                                                          {"none", "null"},
                                                          {"out", "zeros(12)"},
                                                          {"same", "out"}}));
        KP_CONTAINS(outcomeOf(result), "completed");
        QVERIFY(m_rig->values<double>("out") == std::vector<double>({1, 4, 65, 5, -20, 8, 3, -9, 0.25, 12, 1, 1}));
    }

    void guessRuns_data() {
        QTest::addColumn<QString>("source");
        QTest::newRow("saxpy") << saxpy;
        QTest::newRow("no parameters") << "__global__ void k() {}";
        QTest::newRow("no size")
            << "__global__ void k(float4* a, int* b) { int i = blockIdx.x * blockDim.x + threadIdx.x; b[i] = a[i].w; }";
        QTest::newRow("square") << R"(__global__ void k(const float* in, float* out, int n) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            out[x * n + y] = in[y * n + x]; })";
        QTest::newRow("gemm")
            << R"(__global__ void k(int M, int N, int K, float alpha, const float* A, int lda, const float* B, float* C) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
            for (int i = 0; i < K; ++i) C[y * N + x] += alpha * A[y * lda + i] * B[i * N + x]; })";
        QTest::newRow("volume") << R"(__global__ void k(double* u, int nx, int ny, int nz) {
            int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z * blockDim.z + threadIdx.z;
            u[(z * ny + y) * nx + x] = 1; })";
        QTest::newRow("block for each row") << R"(__global__ void k(const float* x, float* y, int rows, int cols) {
            for (int c = threadIdx.x; c < cols; c += blockDim.x) y[blockIdx.x * cols + c] = x[blockIdx.x * cols + c]; })";
        QTest::newRow("gather") << R"(__global__ void k(const int* index, const void* from, float* to, size_t count) {
            size_t i = blockIdx.x * blockDim.x + threadIdx.x; to[i] = ((const float*)from)[i] + to[index[i]]; })";
        QTest::newRow("dynamic shared") << R"(__global__ void __launch_bounds__(64) k(double* x) {
            extern __shared__ double s[]; s[threadIdx.x] = x[threadIdx.x]; __syncthreads(); x[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x]; })";
        QTest::newRow("grid barrier") << R"(#include <cooperative_groups.h>
            __global__ void k(int* x, int n) { auto grid = cooperative_groups::this_grid(); x[grid.thread_rank() % n] = 1; grid.sync(); })";
    }

    void guessRuns() {
        QFETCH(QString, source);
        KP_CONTAINS(outcomeOf(m_rig->launch(source.toStdString())), "completed");
    }

    void allowsDynamicSharedMemoryUpToTheDevicesLimit() {
        const std::string source = R"(__global__ void k(int bytes, int* out) {
            extern __shared__ char s[];
            for (int i = threadIdx.x; i < bytes; i += blockDim.x) s[i] = 1;
            __syncthreads();
            for (int i = threadIdx.x; i < bytes; i += blockDim.x) atomicAdd(out, s[bytes - 1 - i]); })";
        const auto limit = static_cast<int>(m_rig->device().maxSharedBytesPerBlock);
        LaunchSetup setup{
            .grid = "1", .sharedBytes = "bytes", .arguments = {{"bytes", std::to_string(limit)}, {"out", "zeros(1)"}}};
        KP_CONTAINS(outcomeOf(m_rig->launch(source, setup)), "completed");
        QCOMPARE(m_rig->values<int>("out").at(0), limit);
        setup.sharedBytes = "bytes + 1";
        KP_REFUSES(m_rig->launch(source, setup), fmt::format("limit of {} per block", limit));
    }

    void launchesClusters() {
        if (!m_rig->device().can.launchClusters)
            QSKIP("This GPU has no clusters.");
        const std::string body =
            R"( k(unsigned* out) { unsigned rank; asm("mov.u32 %0, %cluster_ctarank;" : "=r"(rank)); out[blockIdx.x] = rank; })";
        LaunchSetup setup{.grid = "8", .block = "1", .cluster = "4", .arguments = {{"out", "zeros(8)"}}};
        KP_CONTAINS(outcomeOf(m_rig->launch("__global__ void" + body, setup)), "completed");
        QVERIFY(m_rig->values<unsigned>("out") == std::vector<unsigned>({0, 1, 2, 3, 0, 1, 2, 3}));

        setup.cluster.clear();
        KP_CONTAINS(outcomeOf(m_rig->launch("__global__ void __cluster_dims__(2, 1, 1)" + body, setup)), "completed");
        QVERIFY(m_rig->values<unsigned>("out") == std::vector<unsigned>({0, 1, 0, 1, 0, 1, 0, 1}));

        setup.cluster = setup.grid = "64";
        KP_REFUSES(m_rig->launch("__global__ void" + body, setup), "It has 64 blocks, but the limit");
    }

    void refusesWhatTheDeviceCannotTake() {
        KP_REFUSES(m_rig->launch(saxpy, {.block = "2048"}), "1024 threads per block");
        KP_REFUSES(m_rig->launch(saxpy, {.grid = "1, 70000"}), "65535");
        const std::string most = "zeros(2**34)";
        if (m_rig->device().memoryBytes < (250ULL << 30U))
            KP_REFUSES(m_rig->launch(saxpy, {.grid = "1", .arguments = {{"n", "1"}, {"x", most}, {"y", most}}}),
                       "of GPU memory");
        m_rig->project.targets = {{m_rig->device().capability == 75 ? 80 : 75}};
        KP_REFUSES(m_rig->launch(saxpy), "cannot run on the");
        QVERIFY(m_rig->stillWorks());
    }

    void reportsTheSameResourcesAsTheDriver() {
        const std::string source = R"(__global__ void k(float* x, int n) {
            __shared__ float s[100]; float local[64], live[96];
            for (int i = 0; i < 64; ++i) local[i] = x[i];
            #pragma unroll
            for (int i = 0; i < 96; ++i) live[i] = ((volatile float*)x)[i];
            s[threadIdx.x % 100] = local[n % 64]; __syncthreads();
            #pragma unroll
            for (int i = 0; i < 96; ++i) ((volatile float*)x)[i] = live[95 - i] + s[i]; })";
        const RunResult result = m_rig->launch(source, {.grid = "1"});
        const KernelResources compiled = m_rig->kernel().resources.value();
        QCOMPARE(result.resources.registers, compiled.registers);
        QCOMPARE(result.resources.sharedBytes, compiled.sharedBytes);
        QCOMPARE(result.resources.localBytes, compiled.localBytes);
        KP_REFUSES(m_rig->launch(source, {.grid = "1", .block = "1024"}),
                   fmt::format("at {} registers a thread", compiled.registers));

        m_rig->project.targets = {{m_rig->device().capability, true}};
        m_rig->project.build.maxRegisters = 32;
        QCOMPARE(m_rig->launch(source, {.grid = "1", .block = "1024"}).resources.registers, 32U);
    }

    void sendsPtxThroughTheJit() {
        m_rig->project.targets = {{m_rig->device().capability, true}};
        const LaunchSetup setup{.arguments = {{"n", "3"}, {"a", "3"}, {"x", "arange(n)"}, {"y", "ones(n)"}}};
        for (const unsigned level : {4U, 0U}) {
            m_rig->project.jit.optimizationLevel = level;
            const RunResult result = m_rig->launch(saxpy, setup);
            QVERIFY(!result.moduleLoad.wasReused);
            KP_CONTAINS(result.moduleLoad.jitLog, "registers");
            QVERIFY(m_rig->values<float>("y") == std::vector<float>({1, 4, 7}));
        }
        KP_REFUSES(m_rig->launch(R"(__global__ void k() { asm volatile("nonsense;"); })"), "nonsense");
        QVERIFY(m_rig->stillWorks());
    }

    void reusedModuleStartsWithFreshVariables_data() {
        QTest::addColumn<bool>("isDebug");
        QTest::newRow("release") << false;
        QTest::newRow("debug") << true;
    }

    void reusedModuleStartsWithFreshVariables() {
        QFETCH(bool, isDebug);
        m_rig->project.build.isDebug = isDebug;
        const std::string source = R"(
            __device__ int counter = 5;
            namespace { __device__ char hidden[3]; }
            __global__ void k(int* out) { static int calls; out[0] = ++counter; out[1] = ++hidden[2]; out[2] = ++calls; })";
        for (int round = 0; round < 2; ++round) {
            m_rig->launch(source, oneThread({{"out", "zeros(3)"}}));
            QVERIFY(m_rig->values<int>("out") == std::vector({6, 1, 1}));
            QVERIFY(m_rig->runs().measure({}).timing);
            QVERIFY(m_rig->values<int>("out") == std::vector({6, 1, 1}));
        }
    }

    void takesEmptyAndVeryLargeBuffers() {
        KP_CONTAINS(outcomeOf(m_rig->launch(saxpy, {.grid = "1", .arguments = {{"n", "0"}}})), "completed");
        QVERIFY(m_rig->values<float>("y").empty());
        if (m_rig->device().memoryBytes < (16ULL << 30U))
            QSKIP("The rest needs 16 GiB of GPU memory.");
        const RunResult result = m_rig->launch("__global__ void k(char* x, size_t n) { x[n - 1] = 9; }",
                                               oneThread({{"n", "2**32 + 3"}, {"x", "ones(n)"}}));
        QVERIFY(result.isBufferWritten.at(0));
        QVERIFY(m_rig->runs().readElements(0, (1ULL << 32U) + 1, 2) == Bytes({1, 9}));
    }
};

KP_TEST(LaunchTest)
#include "launch_test.moc"
