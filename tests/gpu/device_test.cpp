#include "core/compile/kernel_list.h"
#include "core/device/launch_limits.h"
#include "core/machine/build_flow.h"
#include "core/machine/device_choice.h"
#include "tests/gpu/either_device_test.h"

using namespace kp;
using namespace kp::test;

/// The contract of Device, through a worker.
class DeviceTest : public EitherDeviceTest {
    Q_OBJECT

    std::optional<RunFlow> m_flow;
    Device* m_opened = nullptr;
    std::shared_ptr<const Build> m_build;
    ModuleId m_module = 0;

    Device& load(std::string_view source) {
        const DeviceInfo info = findDevices(m_flow.emplace(box().environment()), isSimulated() ? "cpu" : "gpu").front();
        const Project project = Project::forSource(box().write("k.cu", source));
        m_build = BuildFlow(box().environment()).build({project}, targetToRun(project, info)).build;
        m_opened = &m_flow->open(info, 20);
        m_module = m_opened->load({m_build->id, m_build->target, m_build->cubin, m_build->ptx});
        return *m_opened;
    }

    RunResult launch(const char* name, std::uint32_t threads, DeviceAddress argument) {
        const Kernel& kernel = findKernel(m_build->kernels, name);
        KernelLaunch launch{.symbol = kernel.symbol, .traits = kernel.traits, .block = {threads}, .parameters = {{}}};
        appendRaw(launch.parameters.front(), argument);
        return m_opened->launch(m_module, launch, {}, {});
    }

    int valueAt(DeviceAddress address) {
        Bytes bytes(sizeof(int));
        m_opened->read(address, bytes);
        return loadRaw<int>(bytes.data());
    }

private Q_SLOTS:
    void memoryAndVariablesLastBetweenLaunches() {
        Device& device = load(R"(
            __device__ int total = 100;
            __device__ int twice(int x) { return 2 * x; }
            __device__ int (*apply)(int) = twice;
            __global__ void scale(int* x) { x[threadIdx.x] = apply(x[threadIdx.x]); }
            __global__ void sum(int* x) { atomicAdd(&total, apply(x[threadIdx.x])); printf("%d\n", x[0]); })");
        const DeviceAddress values = device.allocate({"values", 16}).value();
        device.write(values, asBytes({"\1\0\0\0\2\0\0\0\3\0\0\0\4\0\0\0", 16}));
        QVERIFY(launch("scale", 3, values + 4).isCompleted);
        QCOMPARE(valueAt(values) + 100 * valueAt(values + 12), 801);
        QCOMPARE(launch("sum", 2, values).output, "1\n1\n");
        const DeviceRange total = device.findVariable(m_module, "total").value();
        QCOMPARE(total.bytes, sizeof(int));
        QCOMPARE(valueAt(total.address), 100 + 2 * (1 + 4));
        QVERIFY(!device.findVariable(m_module, "absent"));
        device.free(values);
        KP_REFUSES(device.free(values), isSimulated() ? "Nothing is allocated at" : "No allocation starts at");
    }

    void copiesMoreThanOneMessageHolds() {
        Device& device = load("__global__ void k(int* x) {}");
        Bytes written(70'000'003);
        for (std::size_t index = 0; index < written.size(); index += 4'099)
            written[index] = static_cast<std::uint8_t>(index);
        const DeviceAddress address = device.allocate({"large", written.size()}).value();
        device.write(address, written);
        Bytes read(written.size());
        device.read(address, read);
        QVERIFY(read == written);
    }

    void refusesWhatDoesNotFitAndGoesOn() {
        Device& device = load("__global__ void k(int* x) { *x = 7; }");
        QVERIFY(!device.allocate({"huge", std::uint64_t{1} << 50U}));
        const DeviceAddress address = device.allocate({"x", 4}).value();
        QVERIFY_THROWS_EXCEPTION(LaunchRefused, launch("k", 2000, address));
        QVERIFY_THROWS_EXCEPTION(LaunchRefused, launch("k", 0, address));
        QVERIFY(launch("k", 1, address).isCompleted);
        QCOMPARE(valueAt(address), 7);
        QVERIFY(launch("k", 1, 0).findings.at(0).kind == FindingKind::OutOfBounds);
    }

    void theSimulatorNamesAUseAfterFree() {
        if (!isSimulated())
            QSKIP("A GPU need not notice one.");
        Device& device = load("__global__ void k(int* x) { *x = 7; }");
        const DeviceAddress address = device.allocate({"scratch", 4}).value();
        device.free(address);
        QVERIFY(device.allocate({"next", 4}) != address);
        KP_CONTAINS(launch("k", 1, address).findings.at(0).message, "scratch, which had been freed");
    }
};

KP_TEST(DeviceTest)
#include "device_test.moc"
