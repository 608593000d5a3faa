#include "core/analysis/listing/build_listing.h"
#include "core/predict/sass/emulator.h"
#include "core/run/launch_list.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/sample_binaries.h"
#include "tests/support/test_registry.h"

using namespace kp;
using namespace kp::test;

namespace {

// What addresses and branches can depend on. Each result is exact in any order of the threads.
const std::string emulatedSource = R"(
__constant__ int primes[4] = {2, 3, 5, 7};
//> seeded: mixture | 3 | 16,4 | n=181; in=randint(-9999,9999,n); x=rand(n); out=zeros(8*192); bins=zeros(16)
__global__ void mixture(int n, const int* in, const float* x, int* out, int* bins) {
    __shared__ int tile[64];
    int t = threadIdx.y * blockDim.x + threadIdx.x, i = blockIdx.x * 64 + t;
    int v = i < n ? in[i] : -i;
    int* own = out + 8 * i;
    own[0] = v / (t + 1) + v % 7 + (v >> 3) + abs(v) + min(v, t) + primes[v & 3];
    own[1] = int((long long)v * 0x12345679 >> 20) ^ __popc(v) ^ __clz(v) ^ __brev(v);
    int steps = 0;
    for (unsigned c = abs(v) + 1; c != 1; ++steps)
        c = c & 1 ? 3 * c + 1 : c / 2;
    own[2] = steps;
    tile[t] = v;
    __syncthreads();
    own[3] = tile[63 - t] + __shfl_xor_sync(~0u, v, 5) + __shfl_down_sync(~0u, v, 3);
    own[4] = __ballot_sync(~0u, v > 0);
    int local[8];
    for (int k = 0; k < 8; ++k)
        local[k] = v * k;
    own[5] = local[v & 7];
    if (i < n) {
        own[6] = int(floorf(x[i] * 1024)) + (x[i] > 0.5f);
        own[7] = int(double(v) * 0.25);
        atomicAdd(&bins[v & 15], 1);
    }
})";

} // namespace

class EmulatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void machineCodeComputesWhatTheSimulatorDoes_data() {
        QTest::addColumn<int>("capability");
        for (const int capability : {75, 80, 86, 89, 90, 120})
            QTest::addRow("sm_%d", capability) << capability;
    }
    void machineCodeComputesWhatTheSimulatorDoes() {
        QFETCH(int, capability);
        RunRig rig("cpu");
        const Environment environment = rig.sandbox().environment();
        KP_SKIP_WITHOUT_NVDISASM();
        const ListedLaunch listed = readLaunchList(emulatedSource).at(0);
        QCOMPARE(outcomeOf(rig.launch(emulatedSource, listed.setup)), "completed");

        BuildFlow builds(environment);
        BuildInput input{Project::forSource(rig.sandbox().write("mixture.cu", emulatedSource))};
        input.project.targets = {Target{capability}};
        const RunRequest run = requestFor(listed, std::move(input), rig.device(), builds);
        const LaunchPlan& plan = run.plan();
        const KernelResources& resources = run.kernel.resources.value();
        const sass::MachineCode code = sass::readMachineCode(*disassembleWithLines(environment, run.build->cubin, {}),
                                                             run.build->cubin, plan.first().symbol, {});
        sass::DeviceImage image(plan, run.build->cubin, capability);
        image.prepare(plan.calls.front(), BufferHolders(plan.buffers.size()), sass::stackBytesOf(resources));
        sass::Emulator emulator(code, plan.first(), resources, image, true);
        for (std::uint64_t block = 0; block < 3; ++block)
            emulator.run(block, 1'000'000, {});

        QVERIFY(emulator.skipped().empty());
        for (const char* name : {"out", "bins"}) {
            const DeviceAddress address = image.arrays().at(findBuffer(plan.buffers, name)).address;
            const std::vector<int> simulated = rig.values<int>(name);
            for (std::size_t index = 0; index < simulated.size(); ++index) {
                int emulated = 0;
                std::memcpy(&emulated, image.bytesAt(address + 4 * index), 4);
                QVERIFY2(emulated == simulated[index], fmt::format("{}[{}] is {}", name, index, emulated).c_str());
            }
        }
    }
};

KP_TEST(EmulatorTest)
#include "emulator_test.moc"
