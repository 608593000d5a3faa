#include "core/predict/sass/device_image.h"

#include "core/base/limits.h"
#include "core/binary/binary.h"
#include "core/binary/elf_file.h"
#include "core/data/generator.h"

namespace kp::sass {

namespace {

constexpr DeviceAddress firstAddress = DeviceAddress{1} << 32U;
constexpr std::uint64_t arrayAlignment = 1U << 16U;
constexpr unsigned compilersBank = 2;
constexpr unsigned usersBank = 3;
constexpr unsigned addressesBank = 4;

/// Where the driver puts things in bank 0.
struct DriverLayout {
    unsigned block, grid, stack, dynamicShared, sharedWindow, localWindow, parameters;
};

DriverLayout layoutOf(int capability) {
    if (capability >= 100)
        return {0x360, 0x370, 0x37c, 0x2ac, 0x2f0, 0x2f8, 0x380};
    return {0x0, 0xc, 0x28, 0x2c, 0x18, 0x20, capability >= 90 ? 0x210U : 0x160U};
}

void put(Bytes& bank, std::uint64_t offset, ByteView value) {
    constexpr std::uint64_t bankBytes = 1U << 16U;
    if (offset > bankBytes || value.size() > bankBytes - offset)
        return;
    bank.resize(std::max<std::size_t>(bank.size(), offset + value.size()));
    std::ranges::copy(value, bank.begin() + static_cast<std::ptrdiff_t>(offset));
}

template <typename T>
void putValue(Bytes& bank, std::uint64_t offset, const T& value) {
    Bytes bytes;
    appendRaw(bytes, value);
    put(bank, offset, bytes);
}

Bytes contentsOf(ElfFile& elf, const std::string& name) {
    const ElfSection* section = elf.find(name);
    const ByteView contents = section != nullptr ? elf.contents(*section) : ByteView();
    return {contents.begin(), contents.end()};
}

Bytes allOf(const BufferSpec& spec) {
    Bytes contents(spec.bytes());
    generate(spec, 0, contents);
    return contents;
}

} // namespace

DeviceImage::DeviceImage(const LaunchPlan& plan, ByteView cubin, int capability)
    : m_plan(plan), m_cubin(cubin), m_capability(capability) {
    std::vector<DeviceAddress> addresses;
    for (const BufferSpec& buffer : plan.buffers)
        addresses.push_back(addArray(buffer.name, buffer.bytes(), &buffer).address);
    const Relocation relocation(plan.buffers, addresses);
    for (const Array& array : m_arrays) {
        if (array.spec->holdsPointers) {
            Bytes contents = allOf(*array.spec);
            relocation.toDevice(*array.spec, contents);
            write(array, contents);
        }
    }
    readVariables();
}

DeviceImage::Array& DeviceImage::addArray(std::string name, std::uint64_t bytes, const BufferSpec* spec) {
    const DeviceAddress end = m_arrays.empty() ? firstAddress : m_arrays.back().address + m_arrays.back().bytes;
    const std::uint64_t pages = std::min(bytes, limits::bufferBytes) / pageBytes + 1;
    return m_arrays.emplace_back(Array{std::move(name), (end / arrayAlignment + 2) * arrayAlignment,
                                       std::min(bytes, pages * pageBytes), spec, std::vector<Bytes>(pages)});
}

void DeviceImage::write(const Array& array, ByteView contents) {
    for (std::uint64_t start = 0; start < contents.size(); start += pageBytes)
        std::memcpy(bytesAt(array.address + start), &contents[start], std::min(pageBytes, contents.size() - start));
}

void DeviceImage::readVariables() {
    ElfFile elf(m_cubin);
    m_banks[usersBank] = contentsOf(elf, ".nv.constant3");
    const Bytes symbols = contentsOf(elf, ".symtab");
    const Bytes names = contentsOf(elf, ".strtab");
    const Bytes initial = contentsOf(elf, ".nv.global.init");
    std::vector<DeviceAddress> addresses(symbols.size() / sizeof(Elf64_Sym));
    for (std::size_t index = 0; index < addresses.size(); ++index) {
        const auto symbol = loadRaw<Elf64_Sym>(&symbols[index * sizeof(Elf64_Sym)]);
        if (symbol.st_size == 0 || symbol.st_shndx >= elf.sections().size())
            continue;
        const std::string_view section = elf.sections()[symbol.st_shndx].name;
        const std::string name(elf.stringAt(names, symbol.st_name));
        const auto given = std::ranges::find_if(
            m_plan.buffers, [&](const BufferSpec& each) { return each.symbol == name && each.fill != Fill::Initial; });
        if (section == ".nv.constant3" && given != m_plan.buffers.end()) {
            put(m_banks[usersBank], symbol.st_value, allOf(*given));
        } else if (section.starts_with(".nv.global") && given != m_plan.buffers.end()) {
            m_variables[name] = addresses[index] =
                m_arrays[static_cast<std::size_t>(given - m_plan.buffers.begin())].address;
        } else if (section.starts_with(".nv.global")) {
            const Array& array = addArray(name, symbol.st_size, nullptr);
            m_variables[name] = addresses[index] = array.address;
            if (section.ends_with(".init") && symbol.st_value < initial.size())
                write(array, ByteView(initial).subspan(symbol.st_value,
                                                       std::min(array.bytes, initial.size() - symbol.st_value)));
        }
    }
    for (const auto& [section, size] :
         {std::pair(".rel.nv.constant4", sizeof(Elf64_Rel)), std::pair(".rela.nv.constant4", sizeof(Elf64_Rela))}) {
        const Bytes relocations = contentsOf(elf, section);
        for (std::size_t at = 0; at + size <= relocations.size(); at += size) {
            Elf64_Rela entry{};
            std::memcpy(&entry, &relocations[at], size);
            if (ELF64_R_SYM(entry.r_info) < addresses.size())
                putValue(m_banks[addressesBank], entry.r_offset,
                         addresses[ELF64_R_SYM(entry.r_info)] + static_cast<std::uint64_t>(entry.r_addend));
        }
    }
}

void DeviceImage::prepare(const KernelCall& call, const BufferHolders& holders, std::uint32_t stackBytes) {
    const KernelLaunch& launch = call.launch;
    ElfFile elf(m_cubin);
    m_banks[compilersBank] = contentsOf(elf, ".nv.constant2." + launch.symbol);
    Bytes& bank = m_banks[0] = {};
    const DriverLayout layout = layoutOf(m_capability);
    putValue(bank, layout.block, launch.block);
    putValue(bank, layout.grid, launch.grid);
    putValue(bank, layout.stack, stackBytes);
    putValue(bank, layout.dynamicShared, launch.sharedBytes);
    putValue(bank, layout.sharedWindow, DeviceAddress{sharedWindow} << 32U);
    putValue(bank, layout.localWindow, DeviceAddress{localWindow} << 32U);

    std::vector<Bytes> parameters = launch.parameters;
    for (const BufferArgument& argument : call.buffers) {
        if (const auto* pointer = std::get_if<AsPointer>(&argument.kind))
            argument.store(pointer->from(m_arrays[holders[argument.buffer]].address), parameters);
    }
    const std::vector<std::uint32_t> offsets = readBinary(m_cubin).at(0).parameterOffsets[launch.symbol];
    for (std::size_t index = 0; index < std::min(parameters.size(), offsets.size()); ++index)
        put(bank, layout.parameters + offsets[index], parameters[index]);
}

std::uint32_t DeviceImage::constantAt(unsigned bank, std::uint64_t offset) const {
    std::uint32_t value = 0;
    if (bank < m_banks.size() && offset < m_banks[bank].size())
        std::memcpy(&value, &m_banks[bank][offset], std::min(sizeof value, m_banks[bank].size() - offset));
    return value;
}

DeviceAddress DeviceImage::addressOf(std::string_view symbol) const {
    const auto found = m_variables.find(symbol);
    return found != m_variables.end() ? found->second : 0;
}

std::optional<std::size_t> DeviceImage::arrayAt(DeviceAddress address) const {
    const auto holds = [address](const Array& array) { return address - array.address < array.bytes; };
    if (m_lastArray < m_arrays.size() && holds(m_arrays[m_lastArray]))
        return m_lastArray;
    const auto found = std::ranges::find_if(m_arrays, holds);
    if (found == m_arrays.end())
        return std::nullopt;
    return m_lastArray = static_cast<std::size_t>(found - m_arrays.begin());
}

std::uint8_t* DeviceImage::bytesAt(DeviceAddress address) {
    const std::optional<std::size_t> index = arrayAt(address);
    if (!index)
        return (m_scratch = {}).data();
    Array& array = m_arrays[*index];
    const std::uint64_t offset = address - array.address;
    if (array.pages[offset / pageBytes].empty())
        makePage(array, offset / pageBytes);
    return &array.pages[offset / pageBytes][offset % pageBytes];
}

void DeviceImage::makePage(Array& array, std::uint64_t page) const {
    Bytes& contents = array.pages[page] = Bytes(pageBytes);
    if (array.spec == nullptr || array.spec->holdsPointers)
        return;
    const std::uint64_t size = array.spec->element.size;
    const std::uint64_t start = page * pageBytes;
    const std::uint64_t end = std::min(start + pageBytes, array.bytes);
    Bytes elements(((end + size - 1) / size - start / size) * size);
    generate(*array.spec, start / size, elements);
    std::memcpy(contents.data(), &elements[start % size], end - start);
}

} // namespace kp::sass
