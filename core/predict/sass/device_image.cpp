#include "core/predict/sass/device_image.h"

#include "core/base/limits.h"
#include "core/binary/binary.h"
#include "core/binary/elf_file.h"
#include "core/data/generator.h"
#include "core/sim/exec/geometry.h"
#include "core/sim/exec/tensor_box.h"

#include <cmath>

namespace kp::sass {

namespace {

constexpr DeviceAddress firstAddress = DeviceAddress{1} << 32U;
constexpr std::uint64_t arrayAlignment = 1U << 16U;
constexpr unsigned compilersBank = 2;
constexpr unsigned usersBank = 3;
constexpr unsigned addressesBank = 4;
constexpr std::uint64_t bankBytes = 1U << 16U;

/// Where the driver puts things in bank 0.
struct DriverLayout {
    unsigned block, grid, stack, dynamicShared, sharedWindow, localWindow, parameters;
};

DriverLayout layoutOf(int capability) {
    if (capability >= 100)
        return {0x360, 0x370, 0x37c, 0x2ac, 0x2f0, 0x2f8, 0x380};
    return {0x0, 0xc, 0x28, 0x2c, 0x18, 0x20, capability >= 90 ? 0x210U : 0x160U};
}

/// What sm_90 adds to that. The last two are the generic addresses of the parameters and of the user's constants.
struct ClusterLayout {
    unsigned isCluster, shape, reciprocals, clusters, size, parameters, constants;
};

ClusterLayout clusterLayoutOf(int capability) {
    if (capability >= 100)
        return {0x36c, 0x2a0, 0x2b0, 0x2c0, 0x2cc, 0x348, 0x120};
    return {0x140, 0x144, 0x150, 0x15c, 0x188, 0x198, 0xd0};
}

void put(Bytes& bank, std::uint64_t offset, ByteView value) {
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

DeviceImage::Contents contentsFrom(Bytes bytes) {
    return [bytes = std::move(bytes)](std::uint64_t offset, std::span<std::uint8_t> target) {
        if (offset < bytes.size())
            std::copy_n(&bytes[offset], std::min(target.size(), bytes.size() - offset), target.begin());
    };
}

DeviceImage::Contents contentsFrom(const BufferSpec& spec) {
    return [&spec](std::uint64_t offset, std::span<std::uint8_t> target) {
        const std::uint64_t size = spec.element.size;
        Bytes elements(((offset + target.size() + size - 1) / size - offset / size) * size);
        generate(spec, offset / size, elements);
        std::copy_n(&elements[offset % size], target.size(), target.begin());
    };
}

Bytes allOf(const DeviceImage::Array& array) {
    Bytes contents(array.bytes);
    if (!contents.empty())
        array.contents(0, contents);
    return contents;
}

} // namespace

DeviceImage::DeviceImage(const LaunchPlan& plan, ByteView cubin, int capability)
    : m_cubin(cubin), m_capability(capability) {
    std::vector<DeviceAddress> addresses;
    addresses.reserve(plan.buffers.size());
    for (const BufferSpec& buffer : plan.buffers)
        addresses.push_back(addArray(buffer.bytes(), contentsFrom(buffer)).address);
    const Relocation relocation(plan.buffers, addresses);
    for (std::size_t index = 0; index < plan.buffers.size(); ++index) {
        if (plan.buffers[index].holdsPointers) {
            Bytes contents = allOf(m_arrays[index]);
            relocation.toDevice(plan.buffers[index], contents);
            m_arrays[index].contents = contentsFrom(std::move(contents));
        }
    }
    readVariables([&](const std::string& symbol) -> const Array* {
        const auto given = std::ranges::find_if(
            plan.buffers, [&](const BufferSpec& each) { return each.symbol == symbol && each.fill != Fill::Initial; });
        return given != plan.buffers.end() ? &m_arrays[static_cast<std::size_t>(given - plan.buffers.begin())]
                                           : nullptr;
    });
}

DeviceImage::DeviceImage(const LiveMemory& memory, ByteView cubin, int capability)
    : m_cubin(cubin), m_capability(capability) {
    const auto add = [&](DeviceRange range) {
        const auto read = [&memory, range](std::uint64_t offset, std::span<std::uint8_t> target) {
            memory.read(range.address + offset, target);
        };
        return &m_arrays.emplace_back(Array{range.address, range.bytes, read});
    };
    std::ranges::for_each(memory.allocations, add);
    readVariables([&](const std::string& symbol) -> const Array* {
        const std::optional<DeviceRange> variable = memory.findVariable(symbol);
        return variable ? add(*variable) : nullptr;
    });
}

DeviceImage::Array& DeviceImage::addArray(std::uint64_t bytes, Contents contents) {
    DeviceAddress end = firstAddress;
    for (const Array& array : m_arrays)
        end = std::max(end, array.address + array.bytes);
    return m_arrays.emplace_back(
        Array{(end / arrayAlignment + 2) * arrayAlignment, std::min(bytes, limits::bufferBytes), std::move(contents)});
}

void DeviceImage::readVariables(const std::function<const Array*(const std::string& symbol)>& findArray) {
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
        const bool isGlobal = section.starts_with(".nv.global");
        const Array* array = isGlobal || section == ".nv.constant3" ? findArray(name) : nullptr;
        if (isGlobal && array == nullptr) {
            const std::size_t start =
                section.ends_with(".init") ? std::min(symbol.st_value, initial.size()) : initial.size();
            const ByteView value = ByteView(initial).subspan(start, std::min(symbol.st_size, initial.size() - start));
            array = &addArray(symbol.st_size, contentsFrom(Bytes(value.begin(), value.end())));
        }
        if (isGlobal)
            m_variables[name] = addresses[index] = array->address;
        else if (array != nullptr)
            put(m_banks[usersBank], symbol.st_value, allOf(*array));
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
    std::size_t shown = 2; // After the two of prepareClusters().
    for (const BufferArgument& argument : call.buffers) {
        const DeviceAddress start = m_arrays[holders[argument.buffer]].address;
        if (const auto* pointer = std::get_if<AsPointer>(&argument.kind)) {
            argument.store(rawBytesOf(pointer->from(start)), parameters);
        } else if (const auto* tensor = std::get_if<AsTensorMap>(&argument.kind)) {
            const Bytes map = rawBytesOf(sim::StoredTensorMap::of(tensor->on(start)));
            argument.store(tensor->isInMemory ? rawBytesOf(show(shown++, map)) : map, parameters);
        }
    }
    const std::vector<std::uint32_t> offsets = readBinary(m_cubin).at(0).parameterOffsets[launch.symbol];
    for (std::size_t index = 0; index < std::min(parameters.size(), offsets.size()); ++index)
        put(bank, layout.parameters + offsets[index], parameters[index]);
    if (m_capability >= 90)
        prepareClusters(launch);
}

void DeviceImage::prepareClusters(const KernelLaunch& launch) {
    Bytes& bank = m_banks[0];
    const ClusterLayout layout = clusterLayoutOf(m_capability);
    const std::optional<Dim3> cluster = sim::Geometry::of(launch).cluster;
    const Dim3 shape = cluster.value_or(Dim3());
    putValue(bank, layout.isCluster, std::uint32_t{cluster.has_value()});
    putValue(bank, layout.shape, shape);
    putValue(bank, layout.size, static_cast<std::uint32_t>(shape.volume()));
    for (unsigned axis = 0; axis < 3; ++axis) {
        // The code divides by multiplying and cutting off, so this must not be too small.
        putValue(bank, layout.reciprocals + 4 * axis, std::nextafter(1.0F / static_cast<float>(shape[axis]), 2.0F));
        putValue(bank, layout.clusters + 4 * axis, launch.grid[axis] / shape[axis]);
    }
    const std::size_t start = std::min<std::size_t>(layoutOf(m_capability).parameters, bank.size());
    putValue(bank, layout.parameters, show(0, Bytes(bank.begin() + static_cast<std::ptrdiff_t>(start), bank.end())));
    putValue(bank, layout.constants, show(1, m_banks[usersBank]));
}

DeviceAddress DeviceImage::show(std::size_t number, Bytes contents) {
    while (m_shown.size() <= number) {
        m_shown.push_back(m_arrays.size());
        addArray(bankBytes, {});
    }
    Array& array = m_arrays[m_shown[number]];
    array.contents = contentsFrom(std::move(contents));
    array.pages.clear();
    return array.address;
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
    if (array.pages.empty())
        array.pages.resize(array.bytes / pageBytes + 1);
    std::unique_ptr<Page>& page = array.pages[offset / pageBytes];
    if (!page) {
        const std::uint64_t start = offset - offset % pageBytes;
        page = std::make_unique<Page>();
        array.contents(start, std::span(*page).first(std::min<std::uint64_t>(page->size(), array.bytes - start)));
    }
    return &(*page)[offset % pageBytes];
}

} // namespace kp::sass
