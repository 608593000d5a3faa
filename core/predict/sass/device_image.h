#pragma once

#include "core/device/launch_plan.h"
#include "core/device/relocation.h"

namespace kp::sass {

/// A device's memory as a running program has it.
struct LiveMemory {
    std::vector<DeviceRange> allocations;
    std::function<std::optional<DeviceRange>(const std::string& symbol)> findVariable;
    std::function<void(DeviceAddress source, std::span<std::uint8_t> target)> read;
};

/// A private copy of the global memory and the constant banks of a run. A buffer's pages are made when they are first
/// touched, so a sample of blocks costs little however large the buffers are.
class DeviceImage {
public:
    static constexpr std::uint64_t pageBytes = 1024;
    /// The upper halves of the generic addresses of shared and local memory, which no address of a host has.
    static constexpr std::uint32_t sharedWindow = 0xff00;
    static constexpr std::uint32_t localWindow = 0xfe00;

    /// The arguments must outlive it.
    DeviceImage(const LaunchPlan& plan, ByteView cubin, int capability);
    DeviceImage(const LiveMemory& memory, ByteView cubin, int capability);

    /// Sets the constant banks for a launch, whose threads each have this much local memory.
    void prepare(const KernelCall& call, const BufferHolders& holders, std::uint32_t stackBytes);

    /// Zero outside the bank.
    std::uint32_t constantAt(unsigned bank, std::uint64_t offset) const;
    /// Of a variable of the module; 0 for any other name.
    DeviceAddress addressOf(std::string_view symbol) const;

    using Contents = std::function<void(std::uint64_t offset, std::span<std::uint8_t> target)>;
    /// An access that starts in a page ends in it, however the array is aligned.
    using Page = std::array<std::uint8_t, pageBytes + 16>;
    struct Array {
        DeviceAddress address = 0;
        std::uint64_t bytes = 0;
        Contents contents; ///< What it starts with.
        std::vector<std::unique_ptr<Page>> pages;
    };
    const std::vector<Array>& arrays() const { return m_arrays; }
    /// Nothing for an address that is in none.
    std::optional<std::size_t> arrayAt(DeviceAddress address) const;
    /// For an aligned access of up to 16 bytes. Outside every array, it gives scratch bytes.
    std::uint8_t* bytesAt(DeviceAddress address);

private:
    Array& addArray(std::uint64_t bytes, Contents contents);
    /// Gives the address of a copy, which is kept in the array of that number until the next launch.
    DeviceAddress show(std::size_t number, Bytes contents);
    void prepareClusters(const KernelLaunch& launch);
    /// `findArray` gives the one that holds a variable, or null for a variable with its initial value.
    void readVariables(const std::function<const Array*(const std::string& symbol)>& findArray);

    ByteView m_cubin;
    int m_capability;
    std::vector<Array> m_arrays; ///< A plan's buffers first.
    std::map<std::string, DeviceAddress, std::less<>> m_variables;
    std::array<Bytes, 5> m_banks;
    std::vector<std::size_t> m_shown; ///< In m_arrays.
    std::array<std::uint8_t, 16> m_scratch{};
    mutable std::size_t m_lastArray = 0;
};

} // namespace kp::sass
