#include "core/analysis/occupancy/target_table.h"
#include "core/binary/binary.h"
#include "core/gpu/device_list.h"
#include "core/gpu/handles.h"
#include "tests/support/checks.h"
#include "tests/support/occupancy_recording.h"
#include "tests/support/sandbox.h"
#include "tests/support/test_registry.h"

#include <set>

using namespace kp;
using namespace kp::test;

namespace {

std::map<std::string, std::uint32_t> deviceAttributes() {
    CUdevice device = 0;
    KP_CUDA(cuDeviceGet, &device, 0);
    const auto get = [&](CUdevice_attribute which) {
        int value = 0;
        KP_CUDA(cuDeviceGetAttribute, &value, which, device);
        return static_cast<std::uint32_t>(value);
    };
    const DeviceInfo gpu = describeGpu(0);
    return {{"capability", gpu.capability},
            {"blocks", get(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR)},
            {"registers", get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR)},
            {"registers-per-block", get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)},
            {"reserved-shared", get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK)},
            {"shared", get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)},
            {"shared-per-block", gpu.maxSharedBytesPerBlock},
            {"threads", get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)},
            {"threads-per-block", gpu.maxThreadsPerBlock},
            {"usual-shared-per-block", get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)}};
}

std::uint32_t attributeOf(CUfunction function, CUfunction_attribute which) {
    int value = 0;
    KP_CUDA(cuFuncGetAttribute, &value, which, function);
    return static_cast<std::uint32_t>(value);
}

/// Both sides of the opt-in, and of the sizes at which a block is lost.
std::set<std::uint32_t> dynamicSizes(const OccupancyRecording& recording, std::uint32_t staticBytes) {
    const std::map<std::string, std::uint32_t>& device = recording.attributes;
    std::vector<std::int64_t> totals{staticBytes, device.at("usual-shared-per-block"), device.at("shared-per-block")};
    for (const std::uint32_t blocks : {2, 3, 7, 17})
        totals.push_back(std::int64_t{device.at("shared") / blocks / 128 * 128} - device.at("reserved-shared"));
    std::set<std::uint32_t> sizes;
    for (const std::int64_t total : totals) {
        if (const auto bytes = static_cast<std::uint32_t>(total - staticBytes); total >= staticBytes)
            sizes.insert({bytes, bytes + 1});
    }
    return sizes;
}

DriverAnswer ask(CUfunction function, std::uint32_t threads, std::uint32_t dynamicBytes) {
    const DriverApi& driver = DriverApi::instance();
    DriverAnswer answer;
    if (driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(&answer.blocks, function, static_cast<int>(threads),
                                                           dynamicBytes) != CUDA_SUCCESS)
        answer.blocks = -1;
    CUdeviceptr null = 0;
    std::array<void*, 1> parameters{&null};
    answer.launches = driver.cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, dynamicBytes, nullptr, parameters.data(),
                                            nullptr) == CUDA_SUCCESS;
    return answer;
}

RecordedOccupancy record(CUmodule module, const Kernel& kernel, const OccupancyRecording& recording) {
    CUfunction function = nullptr;
    KP_CUDA(cuModuleGetFunction, &function, module, kernel.symbol.c_str());
    RecordedOccupancy recorded{.symbol = kernel.symbol,
                               .resources = {.registers = attributeOf(function, CU_FUNC_ATTRIBUTE_NUM_REGS),
                                             .sharedBytes = attributeOf(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
                                             .barriers = kernel.resources.value().barriers},
                               .launchBound = kernel.traits.maxBlock ? kernel.traits.maxBlock->x : 0};
    const std::uint32_t staticBytes = recorded.resources.sharedBytes;
    for (const std::uint32_t bytes : dynamicSizes(recording, staticBytes)) {
        // As a launch does: only where it is needed.
        if (bytes > attributeOf(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
            const CUresult result = DriverApi::instance().cuFuncSetAttribute(
                function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(bytes));
            if (result != CUDA_SUCCESS && staticBytes + bytes <= recording.attributes.at("shared-per-block"))
                qWarning("%s could not opt in to %u bytes.", kernel.symbol.c_str(), bytes);
        }
        for (const std::uint32_t threads : recording.blockSizes)
            recorded.answers[bytes].push_back(ask(function, threads, bytes));
    }
    DriverApi::instance().check(DriverApi::instance().cuCtxSynchronize(), "cuCtxSynchronize");
    return recorded;
}

} // namespace

/// With KERNELPAD_RECORD_OCCUPANCY=FILE it also writes the driver's answers there, for OccupancyTest to replay.
class OccupancyOnGpuTest : public QObject {
    Q_OBJECT

    std::shared_ptr<const Build> m_build;
    OccupancyRecording m_recording;

    void recordAll() {
        const DeviceList devices = listGpus();
        const Sandbox box;
        BuildFlow flow(box.environment());
        const BuildResult result = flow.build({Project::forSource(repositoryFile("tests/samples/occupancy/probes.cu"))},
                                              {devices.gpus.at(0).capability});
        m_build = result.build;
        QVERIFY2(m_build, result.log.c_str());

        const Context context(0);
        m_recording = {.origin = fmt::format("{}, driver for CUDA {}, {}", devices.gpus.front().name,
                                             devices.driverVersion.toString(), m_build->compiler),
                       .attributes = deviceAttributes(),
                       .blockSizes = {1, 33, 100, 101, 257, 1025}};
        for (std::uint32_t threads = 32; threads <= 1024; threads += 32)
            m_recording.blockSizes.push_back(threads);
        CUmodule handle = nullptr;
        KP_CUDA(cuModuleLoadDataEx, &handle, m_build->cubin.data(), 0, nullptr, nullptr);
        const ModuleHandle module(handle);
        for (const Kernel& kernel : m_build->kernels)
            m_recording.kernels.push_back(record(handle, kernel, m_recording));
    }

private Q_SLOTS:
    void initTestCase() {
        KP_SKIP_WITHOUT_GPU();
        const std::string failure = errorOf([this] { recordAll(); });
        if (const QString file = qEnvironmentVariable("KERNELPAD_RECORD_OCCUPANCY"); !file.isEmpty())
            writeFileAtomically(absolutePath(file.toStdString()), asBytes(toText(m_recording)));
        QCOMPARE(failure, errorOf([] {}));
    }

    void hasTheFactsOfThisGpu() { QCOMPARE(summarizeDifferences(differencesInFacts(m_recording)), ""); }

    void readsTheDriversResourcesFromTheLogAndFromTheCubin() {
        const Build fromCubin{.kernels = readBinary(m_build->cubin).front().kernels};
        std::vector<std::string> differences;
        for (const RecordedOccupancy& recorded : m_recording.kernels) {
            for (const Build* build : {m_build.get(), &fromCubin}) {
                const KernelResources ours = kernelNamed(*build, recorded.symbol)->resources.value();
                const KernelResources& theirs = recorded.resources;
                if (ours.registers != theirs.registers || ours.sharedBytes != theirs.sharedBytes) {
                    differences.push_back(fmt::format("{}: ours {} and {}, the driver's {} and {}", recorded.symbol,
                                                      ours.registers, ours.sharedBytes, theirs.registers,
                                                      theirs.sharedBytes));
                }
            }
        }
        QCOMPARE(summarizeDifferences(differences), "");
    }

    void givesTheDriversAnswers() {
        qInfo("%zu answers of %s", m_recording.answerCount(), m_recording.origin.c_str());
        QVERIFY(m_recording.answerCount() > 5000);
        const std::string differences = summarizeDifferences(differencesInAnswers(m_recording));
        QVERIFY2(differences.empty(), differences.c_str());
    }
};

KP_TEST(OccupancyOnGpuTest)

#include "occupancy_test.moc"
