#pragma once

#include "core/predict/sass/gates.h"
#include "core/predict/sass/issue_trace.h"
#include "core/predict/sass/warp_state.h"

#include <set>
#include <stop_token>

namespace kp::sass {

/// Runs single blocks of a launch's machine code, and notes what their warps issue.
class Emulator {
public:
    /// The three must outlive it, and the image be prepared for the launch. With `needsAllValues` it also computes the
    /// values on which no address and no branch depends.
    Emulator(const MachineCode& code, const KernelLaunch& launch, const KernelResources& resources, DeviceImage& image,
             bool needsAllValues = false);

    /// Throws Error for an instruction that it lacks, for a block that does not end within `mostIssues`, and for a
    /// stop.
    BlockIssues run(std::uint64_t blockNumber, std::uint64_t mostIssues, const std::stop_token& stop);

    /// What was left out so far, or has a time that cannot be modelled. Each is a phrase.
    const std::set<std::string>& skipped() const { return m_skipped; }
    /// The lines that have a loop, and of which nothing has run so far. They are indices into MachineCode::lines.
    std::set<std::uint32_t> loopsNotReached() const;

private:
    struct Warp;

    void runWarps(std::span<Warp> warps, const std::stop_token& stop);
    void runToBarrier(Warp& warp, const std::stop_token& stop);
    void arriveAtBarrier(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes);
    /// Gives whether it jumped.
    bool steer(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes);
    void compute(Warp& warp, const Instruction& instruction, const Operands& operands, LaneMask lanes);
    void loadConstant(Warp& warp, const Instruction& instruction, const Operands& operands) const;
    int lineOf(const Instruction& instruction) const { return static_cast<int>(m_code.lines[instruction.line].line); }
    Words specialRegister(const Warp& warp, std::string_view name) const;

    const MachineCode& m_code;
    std::vector<Operands> m_operands;
    const KernelLaunch& m_launch;
    KernelResources m_resources;
    DeviceImage& m_image;
    bool m_followsData;
    Bytes m_shared;
    Dim3 m_block;
    std::uint32_t m_rank = 0; ///< In the cluster.
    Gates m_gates;
    bool m_passesNextTest = false; ///< Of a phase that only another block could end.
    std::uint64_t m_issuesLeft = 0;
    std::uint32_t m_warpsRun = 0;
    std::set<std::string> m_skipped;
    std::vector<bool> m_hasLineRun;
};

/// The local memory that a thread is given.
std::uint32_t stackBytesOf(const KernelResources& resources);

} // namespace kp::sass
