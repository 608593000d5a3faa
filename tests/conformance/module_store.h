#pragma once

#include "core/compile/build.h"
#include "core/device/launch_plan.h"
#include "tests/conformance/kernel_file.h"

#include <functional>
#include <future>
#include <mutex>

namespace kp::test {

enum class BuildMode { Optimized, Debug };

constexpr auto enumNames(BuildMode /*tag*/) {
    return EnumNames<BuildMode, 2>{{{BuildMode::Optimized, "optimized"}, {BuildMode::Debug, "debug"}}};
}

inline constexpr std::array buildModes{BuildMode::Optimized, BuildMode::Debug};

/// Compiles each file once in each mode, for any number of threads. Where KERNELPAD_CONFORMANCE_CACHE names a folder,
/// the builds outlast the process.
class ModuleStore {
public:
    /// Both have the same PTX. The simulator's spares the time of assembling it.
    static constexpr Target simulatorTarget{.capability = 90, .isPtx = true};
    static constexpr Target gpuTarget{.capability = 90};

    explicit ModuleStore(Target target = simulatorTarget) : m_target(target) {}

    /// Throws Error with the compiler's log.
    const Build& build(const KernelFile& file, BuildMode mode);
    /// Compiles the file's two modes side by side.
    void prepare(const KernelFile& file);

private:
    Target m_target;
    std::mutex m_mutex;
    std::map<std::pair<fs::path, BuildMode>, std::shared_future<Build>> m_builds;
};

/// Every kernel here takes two buffers, which start as zeros, and a number.
struct Arguments {
    std::array<std::uint64_t, 2> bufferWords{};
    std::array<std::string, 2> bufferNames;
    std::uint32_t number = 0;
};

LaunchPlan planOf(const Build& build, const KernelCase& kernel, const Arguments& arguments);

/// Calls `work` with each index below `count` and the number of the calling thread. Passes an exception on.
void inParallel(std::size_t count, unsigned threads, const std::function<void(std::size_t, unsigned)>& work);

} // namespace kp::test
