#include "core/gpu/faults.h"

#include "core/base/text.h"

namespace kp {
namespace {

/// The driver prints "FILE:LINE: FUNCTION: block: [0,0,0], thread: [5,0,0] Assertion `i < n` failed."
Finding describeAssert(std::string_view driverOutput) {
    for (const std::string_view line : splitLines(driverOutput)) {
        const auto block = line.rfind(": block: [", line.find(" Assertion `"));
        const auto assertion = line.find(" Assertion `", block);
        if (assertion == npos)
            continue;
        std::string_view thread = line.substr(block + 2, assertion - block - 2);
        std::string_view claim = line.substr(assertion + 1);
        claim.remove_suffix(claim.ends_with('.') ? 1 : 0);
        Finding finding{FindingKind::Assert, fmt::format("{} in {}.", claim, replaceAll(thread, ":", ""))};
        for (auto end = line.find(": "); end != npos && end <= block && finding.line == 0;
             end = line.find(": ", end + 1)) {
            const auto colon = line.substr(0, end).rfind(':');
            if (const auto number =
                    colon == npos ? std::nullopt : parseUnsigned(line.substr(colon + 1, end - colon - 1))) {
                finding.file = line.substr(0, colon);
                finding.line = static_cast<int>(*number);
            }
        }
        return finding;
    }
    return {FindingKind::Assert, "An assert in the kernel failed."};
}

} // namespace

std::optional<Finding> describeFault(CUresult result, std::string_view driverOutput) {
    switch (result) {
    case CUDA_ERROR_ASSERT:
        return describeAssert(driverOutput);
    case CUDA_ERROR_ILLEGAL_ADDRESS:
        return Finding{FindingKind::OutOfBounds,
                       "The kernel used an illegal address, far outside its buffers or its shared memory. Check the "
                       "indices, the buffer sizes and the dynamic shared memory."};
    case CUDA_ERROR_MISALIGNED_ADDRESS:
        return Finding{
            FindingKind::Misaligned,
            "The kernel used a misaligned address. An access of N bytes needs an address that is a multiple of N."};
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return Finding{FindingKind::TimedOut, "The driver ended the kernel, because this GPU also drives a display and "
                                              "allows a kernel only a few seconds."};
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
        return Finding{FindingKind::Fault, "The kernel overflowed or corrupted its stack. Look for deep recursion."};
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        return Finding{FindingKind::Fault, "The kernel ran an illegal instruction."};
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        return Finding{FindingKind::Fault, "The kernel used an instruction on a kind of memory that does not allow it, "
                                           "such as an atomic on a local variable."};
    case CUDA_ERROR_INVALID_PC:
        return Finding{FindingKind::Fault, "The kernel jumped to an invalid address. Check its function pointers."};
    case CUDA_ERROR_LAUNCH_FAILED:
        return Finding{FindingKind::Fault, "The kernel trapped, or failed in a way that the driver does not specify."};
    default:
        return std::nullopt;
    }
}

} // namespace kp
