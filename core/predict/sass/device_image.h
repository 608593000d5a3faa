#pragma once

#include "core/device/launch_plan.h"
#include "core/device/relocation.h"

namespace kp::sass {

/// The global memory and the constant banks of a run. A buffer's pages are made when they are first touched, so a
/// sample of blocks costs little however large the buffers are.
class DeviceImage {
public:
    static constexpr std::uint64_t pageBytes = 1024;
    /// The upper halves of the generic addresses of shared and local memory.
    static constexpr std::uint32_t sharedWindow = 0x7f00;
    static constexpr std::uint32_t localWindow = 0x7e00;

    /// The plan must outlive it.
    DeviceImage(const LaunchPlan& plan, ByteView cubin, int capability);

    /// Sets the constant banks for a launch, whose threads each have this much local memory.
    void prepare(const KernelCall& call, const BufferHolders& holders, std::uint32_t stackBytes);

    /// Zero outside the bank.
    std::uint32_t constantAt(unsigned bank, std::uint64_t offset) const;
    /// Of a variable of the module; 0 for any other name.
    DeviceAddress addressOf(std::string_view symbol) const;

    struct Array {
        std::string name;
        DeviceAddress address = 0;
        std::uint64_t bytes = 0;
        const BufferSpec* spec = nullptr;
        std::vector<Bytes> pages;
    };
    const std::vector<Array>& arrays() const { return m_arrays; }
    /// Nothing for an address that is in none.
    std::optional<std::size_t> arrayAt(DeviceAddress address) const;
    /// For an aligned access of up to 16 bytes. Outside every array, it gives scratch bytes.
    std::uint8_t* bytesAt(DeviceAddress address);

private:
    Array& addArray(std::string name, std::uint64_t bytes, const BufferSpec* spec);
    void write(const Array& array, ByteView contents);
    void readVariables();
    void makePage(Array& array, std::uint64_t page) const;

    const LaunchPlan& m_plan;
    ByteView m_cubin;
    int m_capability;
    std::vector<Array> m_arrays; ///< The plan's buffers first.
    std::map<std::string, DeviceAddress, std::less<>> m_variables;
    std::array<Bytes, 5> m_banks;
    std::array<std::uint8_t, 16> m_scratch{};
    mutable std::size_t m_lastArray = 0;
};

} // namespace kp::sass
