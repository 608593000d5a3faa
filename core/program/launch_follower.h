#pragma once

#include "core/predict/machine_profile.h"
#include "core/predict/prediction.h"
#include "core/program/allocations.h"
#include "core/program/device_code.h"

namespace kp {

struct ProgramContext;

/// Follows the SASS of a program's launches on the local simulator, to predict their times and to count their accesses.
/// It only reads the program's memory.
class LaunchFollower {
public:
    /// The arguments must outlast it.
    LaunchFollower(Device& device, const ProgramContext& context, Allocations& allocations,
                   std::vector<std::string> userFiles);

    /// The code must outlast it, and have its CUBIN.
    void beforeLaunch(ModuleId module, const DeviceCode& code, const KernelLaunch& launch, bool isTimed);
    /// Puts the counts of the SASS into the result's profile. Gives the time, where one is asked for and can be had.
    std::optional<double> afterLaunch(RunResult& result);

    /// Why a time is missing or cannot be trusted. Each is a sentence or two.
    const std::vector<std::string>& doubts() const { return m_doubts; }

private:
    /// A launch that went through the model. Others of its kernel take their times from it.
    struct Modelled {
        Bytes launch;
        std::optional<double> timeUs;
        std::uint64_t steps = 0; ///< That the simulator ran.
    };

    MachineModule moduleOf(const DeviceCode& code) const;
    sass::LiveMemory memoryOf(ModuleId module) const;
    void chooseModel(ModuleId module, const DeviceCode& code, const LaunchPlan& plan);
    void doubt(std::string_view sentence);

    Device& m_device;
    const ProgramContext& m_context;
    Allocations& m_allocations;
    std::vector<std::string> m_userFiles;
    std::map<std::string, std::deque<Modelled>> m_modelled; ///< By symbol.
    std::vector<std::string> m_doubts;
    // Of the launch in hand.
    std::string m_symbol;
    Modelled* m_model = nullptr;
    std::optional<MachineCounts> m_counts;
};

} // namespace kp
