// Measures the simulator beside PoCL, in CPU time on one thread, and then the fixed cost of a launch.
// Arguments name the kernels to run. Without any, it runs all.

#include "core/base/files.h"
#include "core/base/limits.h"
#include "core/sim/simulator.h"
#include "tests/support/checks.h"
#include "tests/support/run_rig.h"
#include "tests/support/test_registry.h"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300 // NOLINT(cppcoreguidelines-macro-usage)
#include <CL/opencl.hpp>
#include <QCoreApplication>

#include <cmath>
#include <ctime>
#include <random>

namespace {

using namespace kp;
using Values = std::vector<float>;

constexpr std::size_t elements = 1U << 22U; ///< Of each buffer.
constexpr std::size_t bufferBytes = elements * sizeof(float);
constexpr int rounds = 5;

struct Case {
    const char* kernel;
    int n;
    Dim3 grid;
    Dim3 block;
};

constexpr auto cases = std::to_array<Case>({
    {"tiled", 512, {32, 32}, {16, 16}},
    {"stencil", 2048, {64, 256}, {32, 8}},
    {"halvingSum", elements, {elements / 256}, {256}},
    {"mandelbrot", 512, {32, 32}, {16, 16}},
    {"histogram", elements, {256}, {256}},
    {"bodies", 2048, {16}, {128}},
    {"transpose", 2048, {64, 256}, {32, 8}},
    {"warpScan", elements, {elements / 256}, {256}},
});

std::string sourceOf(const std::string& name) {
    return readFile(test::repositoryFile("tests/bench/pocl/" + name), limits::sourceBytes);
}

/// Of all threads of this process.
double cpuMilliseconds(const std::function<void()>& work) {
    const std::clock_t start = std::clock();
    work();
    return 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

class Pocl {
public:
    explicit Pocl(Values& input)
        : m_context(findDevice()), m_queue(m_context), m_program(m_context, sourceOf("kernels.cl"), true),
          m_input(m_context, CL_MEM_COPY_HOST_PTR, bufferBytes, input.data()),
          m_output(m_context, CL_MEM_READ_WRITE, bufferBytes) {}

    void run(const Case& work) {
        const cl::NDRange threads(std::size_t{work.grid.x} * work.block.x, std::size_t{work.grid.y} * work.block.y);
        cl::KernelFunctor<int, cl::Buffer, cl::Buffer, cl::Buffer>(m_program, work.kernel)(
            cl::EnqueueArgs(m_queue, threads, cl::NDRange(work.block.x, work.block.y)), work.n, m_input, m_input,
            m_output);
        m_queue.finish();
    }

    Values answerOf(const Case& work) {
        Values output(elements);
        m_queue.enqueueWriteBuffer(m_output, CL_TRUE, 0, bufferBytes, output.data());
        run(work);
        m_queue.enqueueReadBuffer(m_output, CL_TRUE, 0, bufferBytes, output.data());
        return output;
    }

private:
    static cl::Device findDevice() {
        qputenv("POCL_MAX_PTHREAD_COUNT", "1");
        std::vector<cl::Platform> platforms;
        cl::Platform::get(&platforms);
        for (const cl::Platform& platform : platforms) {
            if (platform.getInfo<CL_PLATFORM_NAME>() == "Portable Computing Language") {
                std::vector<cl::Device> devices;
                platform.getDevices(CL_DEVICE_TYPE_CPU, &devices);
                return devices.at(0);
            }
        }
        throw badInput("PoCL was not found. Install pocl-opencl-icd.");
    }

    cl::Context m_context;
    cl::CommandQueue m_queue;
    cl::Program m_program;
    cl::Buffer m_input;
    cl::Buffer m_output;
};

class Simulation {
public:
    Simulation(const ModuleImage& image, const Values& input, const SimulationOptions& options, bool usesHostMemory)
        : m_module(m_device.load(image)), m_plan{.options = options, .timeoutSeconds = 600},
          m_inputAddress(place(usesHostMemory)), m_outputAddress(place(usesHostMemory)) {
        m_device.write(m_inputAddress, {reinterpret_cast<const std::uint8_t*>(input.data()), bufferBytes});
    }

    void run(const Case& work) {
        const auto bytesOf = [](auto value) {
            Bytes bytes(sizeof value);
            storeRaw(bytes.data(), value);
            return bytes;
        };
        const KernelLaunch launch{.symbol = work.kernel,
                                  .grid = work.grid,
                                  .block = work.block,
                                  .parameters = {bytesOf(work.n), bytesOf(m_inputAddress), bytesOf(m_inputAddress),
                                                 bytesOf(m_outputAddress)}};
        if (const RunResult result = m_device.launch(m_module, launch, m_plan, {}); !result.findings.empty())
            throw badInput("{}: {}", work.kernel, test::outcomeOf(result));
    }

    void verify(const Case& work, const Values& expected) {
        const std::span<std::uint8_t> output = m_device.memory().bytesAt(m_outputAddress, bufferBytes);
        std::ranges::fill(output, 0);
        run(work);
        for (std::size_t index = 0; index < elements; ++index) {
            const auto value = loadRaw<float>(&output[index * sizeof(float)]);
            if (!(std::fabs(value - expected[index]) <= 1e-5 * std::fabs(value)))
                throw badInput("{} gives {} at {}, and PoCL {}.", work.kernel, value, index, expected[index]);
        }
    }

private:
    DeviceAddress place(bool usesHostMemory) {
        if (!usesHostMemory)
            return m_device.allocate({"values", bufferBytes}).value();
        std::uint8_t* const bytes = m_hostMemory.emplace_back(bufferBytes).data();
        m_device.attach("values", reinterpret_cast<DeviceAddress>(bytes), {bytes, bufferBytes});
        return reinterpret_cast<DeviceAddress>(bytes);
    }

    std::vector<sim::ZeroedMemory> m_hostMemory; ///< Aligned, as pinned and managed memory is.
    Simulator m_device;
    ModuleId m_module;
    SimulationPlan m_plan;
    DeviceAddress m_inputAddress;
    DeviceAddress m_outputAddress;
};

/// The least time of each. They take turns, so that a busy spell of the machine falls on all of them.
std::vector<double> leastTimes(const std::vector<std::function<void()>>& runs) {
    std::vector<double> times(runs.size(), INFINITY);
    for (int round = 0; round < rounds; ++round) {
        for (std::size_t index = 0; index < runs.size(); ++index)
            times[index] = std::min(times[index], cpuMilliseconds(runs[index]));
    }
    return times;
}

void compareKernels(const ModuleImage& image, Values& input, const QStringList& names) {
    Pocl pocl(input);
    Simulation plain(image, input, {.threads = 1}, false);
    Simulation onHost(image, input, {.threads = 1}, true);
    Simulation checked(image, input, {.checks = true, .threads = 1}, false);
    fmt::print(
        "| Kernel | PoCL, ms | Simulator, ms | Ratio | Geometric mean so far | Host memory, ms | `--check`, ms |\n"
        "|---|---|---|---|---|---|---|\n");
    double product = 1;
    int count = 0;
    for (const Case& work : cases) {
        if (!names.empty() && !names.contains(work.kernel))
            continue;
        const Values expected = pocl.answerOf(work);
        for (Simulation* simulation : {&plain, &onHost, &checked})
            simulation->verify(work, expected);
        const std::vector<double> times = leastTimes(
            {[&] { pocl.run(work); }, [&] { plain.run(work); }, [&] { onHost.run(work); }, [&] { checked.run(work); }});
        product *= times[1] / times[0];
        fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} | {:.2f} | {:.1f} | {:.0f} |\n", work.kernel, times[0], times[1],
                   times[1] / times[0], std::pow(product, 1.0 / ++count), times[2], times[3]);
    }
}

void measureSmallLaunches(const ModuleImage& image, const Values& input) {
    Simulation plain(image, input, {}, false);
    Simulation checked(image, input, {.checks = true}, false);
    fmt::print("\n| Launch | µs | `--check`, µs |\n|---|---|---|\n");
    for (const Case& work : {Case{"halvingSum", 32, {1}, {32}}, Case{"halvingSum", 1024, {4}, {256}}}) {
        const auto thousandOn = [&](Simulation& simulation) {
            return [&] {
                for (int launch = 0; launch < 1000; ++launch)
                    simulation.run(work);
            };
        };
        const std::vector<double> times = leastTimes({thousandOn(plain), thousandOn(checked)});
        fmt::print("| {} × {} threads | {:.1f} | {:.1f} |\n", work.grid.x, work.block.x, times[0], times[1]);
    }
}

} // namespace

int main(int count, char** words) try {
    const test::IsolatedHome home;
    const QCoreApplication application(count, words);
    test::RunRig rig("cpu");
    rig.project.kernel = cases.front().kernel;
    const ModuleImage image = rig.plan(sourceOf("kernels.cu")).plan.module;
    Values input(elements);
    std::ranges::generate(input, [random = std::mt19937()]() mutable { return static_cast<float>(random() % 128); });
    compareKernels(image, input, QCoreApplication::arguments().mid(1));
    measureSmallLaunches(image, input);
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
