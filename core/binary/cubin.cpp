#include "core/binary/cubin.h"

#include "core/base/text.h"
#include "core/binary/cubin_attributes.h"
#include "core/binary/elf_file.h"
#include "core/binary/kernel_names.h"
#include "core/binary/ptx_file.h"
#include "core/types/target.h"

#include <algorithm>

namespace kp {
namespace {

/// CUDA 13 writes it for every target, and CUDA 12.8 from sm_100 on.
constexpr int newAbi = 8;

struct Entry {
    std::uint32_t index = 0; ///< In the symbol table.
    std::string_view symbol;
    std::uint32_t registers = 0;
    std::uint32_t stackBytes = 0;
};

struct Symbols {
    std::vector<Entry> entries;
    bool callsPrintf = false;
};

int abiOf(const ElfFile& elf) {
    return elf.header().e_ident[EI_ABIVERSION];
}

std::string_view toolNote(ElfFile& elf) {
    const ElfSection* note = elf.find(".note.nv.tkinfo");
    return note != nullptr ? asText(elf.contents(*note)) : "";
}

Target targetOf(ElfFile& elf) {
    const std::uint32_t flags = elf.header().e_flags;
    const bool isNew = abiOf(elf) >= newAbi;
    Target target{.capability = static_cast<int>((isNew ? flags >> 8U : flags) & 0xffU)};
    if (target.capability < 20)
        throw badInput("The CUBIN names no target that is known.");
    // CUDA 12 marks an 'a' target in the flags, and CUDA 13 in a section.
    if ((flags & (isNew ? 0x8U : 0x800U)) != 0)
        target.variant = 'a';
    if (const ElfSection* compatibility = elf.find(".nv.compat")) {
        forEachAttribute(elf.contents(*compatibility), [&](const AttributeRecord& record) {
            if (record.code == CubinAttribute::ArchitectureSpecific && record.at<std::uint8_t>(0) != 0)
                target.variant = 'a';
        });
    }
    // Only the assembler's command line tells of a family.
    if (target.capability >= 100 && target.variant == '\0' && contains(toolNote(elf), "-arch " + target.name() + 'f'))
        target.variant = 'f';
    return target;
}

void addFunctionAttributes(ElfFile& elf, std::span<Entry> entries) {
    const ElfSection* section = elf.find(".nv.info");
    if (section == nullptr)
        return;
    forEachAttribute(elf.contents(*section), [&](const AttributeRecord& record) {
        using enum CubinAttribute;
        if (record.code != Registers && record.code != FrameBytes && record.code != StackBytes)
            return;
        const auto index = record.at<std::uint32_t>(0);
        const auto value = record.at<std::uint32_t>(4);
        const auto entry =
            std::lower_bound(entries.begin(), entries.end(), index,
                             [](const Entry& each, std::uint32_t sought) { return each.index < sought; });
        constexpr std::uint32_t unbounded = UINT32_MAX; // The stack of a kernel that recurses.
        if (entry == entries.end() || entry->index != index || value == unbounded)
            return;
        if (record.code == Registers)
            entry->registers = value;
        else
            entry->stackBytes = std::max(entry->stackBytes, value);
    });
}

Symbols readSymbols(ElfFile& elf) {
    const std::vector<ElfSection>& sections = elf.sections();
    const ElfSection* section = elf.find(".symtab");
    if (section == nullptr || section->header.sh_link >= sections.size())
        throw badInput("The CUBIN has no table of symbols.");
    const ByteView table = elf.contents(*section);
    const ByteView names = elf.contents(sections[section->header.sh_link]);
    Symbols symbols;
    for (std::uint32_t index = 0; index < table.size() / sizeof(Elf64_Sym); ++index) {
        const auto symbol = loadRaw<Elf64_Sym>(&table[index * sizeof(Elf64_Sym)]);
        constexpr unsigned entryFlag = 0x10;
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        if (symbol.st_shndx == SHN_UNDEF) {
            symbols.callsPrintf = symbols.callsPrintf || elf.stringAt(names, symbol.st_name) == "vprintf";
        } else if ((symbol.st_other & entryFlag) != 0) {
            // Before there was an attribute for it, the count was in the top byte of a field of the code's section.
            const std::uint32_t registers =
                symbol.st_shndx < sections.size() ? sections[symbol.st_shndx].header.sh_info >> 24U : 0;
            symbols.entries.push_back({index, elf.stringAt(names, symbol.st_name), registers});
        }
    }
    addFunctionAttributes(elf, symbols.entries);
    return symbols;
}

Type unnamedTypeOfSize(std::uint32_t bytes) {
    if (const auto integer = bytes <= sizeof(std::uint64_t) ? integerOfSize(bytes, false) : std::nullopt)
        return Type::ofScalar(*integer, std::string(nameOf(*integer)));
    return Type::arrayOf(Type::ofScalar(Scalar::U8, "uint8"), bytes);
}

/// Returns where each parameter starts.
std::vector<std::uint32_t> addKernelAttributes(Kernel& kernel, ByteView section) {
    struct Place {
        std::uint32_t offset = 0;
        std::uint32_t bytes = 0;
    };
    std::map<std::uint16_t, Place> places;
    forEachAttribute(section, [&](const AttributeRecord& record) {
        using enum CubinAttribute;
        const auto size = [&] {
            return Dim3{record.at<std::uint32_t>(0), record.at<std::uint32_t>(4), record.at<std::uint32_t>(8)};
        };
        if (record.code == Parameter)
            places[record.at<std::uint16_t>(4)] = {record.at<std::uint16_t>(6), record.at<std::uint32_t>(8) >> 18U};
        else if (record.code == WideParameter)
            places[record.at<std::uint16_t>(4)] = {record.at<std::uint16_t>(6), record.at<std::uint16_t>(8)};
        else if (record.code == MaxThreads)
            kernel.traits.maxBlock = size();
        else if (record.code == RequiredThreads)
            kernel.traits.requiredBlock = size();
        else if (record.code == BlocksPerCluster)
            kernel.traits.requiredCluster = size();
        else if (record.code == Barriers && kernel.resources)
            kernel.resources->barriers = record.at<std::uint8_t>(0);
    });
    std::vector<std::uint32_t> offsets;
    kernel.parameters.clear();
    for (const auto& [ordinal, place] : places) {
        if (ordinal != offsets.size())
            throw badInput("The CUBIN does not describe parameter {} of {}.", offsets.size() + 1, quote(kernel.symbol));
        kernel.parameters.push_back({fmt::format("arg{}", ordinal), unnamedTypeOfSize(place.bytes)});
        offsets.push_back(place.offset);
    }
    return offsets;
}

std::string kindOfSection(std::string_view name) {
    constexpr auto kinds = std::to_array<std::pair<std::string_view, const char*>>({
        {".text", "code"},
        {".nv.constant0", "parameters"},
        {".nv.constant", "constants"},
        {".nv.shared", "shared memory"},
        {".nv.local", "local memory"},
        {".nv.global", "global variables"},
        {".nv.info", "attributes"},
        {".nv.compat", "attributes"},
        {".nv_debug_ptx_txt", "PTX"},
        {".nv_debug", "debug information"},
        {".debug", "debug information"},
        {".rel", "relocations"},
        {".nv.rel", "relocations"},
        {".note", "notes"},
        {".symtab", "symbols"},
        {".strtab", "names"},
        {".shstrtab", "names"},
    });
    const auto* found =
        std::find_if(kinds.begin(), kinds.end(), [&](const auto& kind) { return name.starts_with(kind.first); });
    return found != kinds.end() ? found->second : "other";
}

std::string producerOf(ElfFile& elf) {
    // The old ABI has the toolkit's version where ELF has its own: 118 for 11.8.
    const std::uint32_t version = elf.header().e_version;
    std::string release = releaseNamedIn(toolNote(elf));
    if (release.empty() && abiOf(elf) < newAbi && version >= 10)
        release = fmt::format("CUDA {}.{}", version / 10, version % 10);
    return fmt::format("{}{}CUBIN ABI {}{}", release, release.empty() ? "" : ", ", abiOf(elf),
                       elf.header().e_type == ET_REL ? ", relocatable" : "");
}

/// -G and -lineinfo leave the PTX in the file, with a NUL for each line end.
std::string embeddedPtx(ElfFile& elf) {
    const ElfSection* section = elf.find(".nv_debug_ptx_txt");
    if (section == nullptr)
        return {};
    std::string text(asText(elf.contents(*section)));
    std::replace(text.begin(), text.end(), '\0', '\n');
    return trim(text).empty() ? "" : std::string(trim(text)) + '\n';
}

/// How a kernel uses its indices, and whether it needs a cooperative launch, can be read from PTX alone.
void addTraitsOfPtx(const std::string& ptx, const std::map<std::string_view, Kernel*>& kernels) {
    for (const PtxEntry& entry : outlinePtx(ptx).entries) {
        if (const auto kernel = kernels.find(entry.symbol); kernel != kernels.end())
            kernel->second->traits = entry.traits;
    }
}

} // namespace

bool startsAsCubin(ByteView start) {
    constexpr std::size_t machineAt = offsetof(Elf64_Ehdr, e_machine);
    return start.size() >= machineAt + 2 && asText(start).starts_with(ELFMAG) &&
           loadRaw<std::uint16_t>(&start[machineAt]) == EM_CUDA;
}

BinarySummary summarizeCubin(ByteView file) {
    ElfFile elf(file);
    BinarySummary summary{.format = BinaryFormat::Cubin, .target = targetOf(elf).name()};
    for (const Entry& entry : readSymbols(elf).entries) {
        summary.symbols.emplace_back(entry.symbol);
        summary.registers = std::max(summary.registers, entry.registers);
    }
    return summary;
}

BinaryImage readCubin(ByteView file) {
    ElfFile elf(file);
    const Target target = targetOf(elf);
    BinaryImage image{.format = BinaryFormat::Cubin,
                      .target = target.name(),
                      .producer = producerOf(elf),
                      .cubin = Bytes(file.begin(), file.end()),
                      .ptx = embeddedPtx(elf)};
    const Symbols symbols = readSymbols(elf);
    for (const Entry& entry : symbols.entries) {
        image.kernels.push_back(
            {.symbol = std::string(entry.symbol),
             .resources = KernelResources{.registers = entry.registers, .localBytes = entry.stackBytes},
             .traits = {.prints = symbols.callsPrintf}});
    }
    nameKernels(image.kernels);
    std::map<std::string_view, Kernel*> kernels;
    for (Kernel& kernel : image.kernels)
        kernels.emplace(kernel.symbol, &kernel);
    addTraitsOfPtx(image.ptx, kernels);

    // From sm_90 on, a linked kernel's shared section starts with what the driver reserves in each block.
    const std::uint32_t reservedShared = target.capability >= 90 && elf.header().e_type == ET_EXEC ? 1024 : 0;
    for (const ElfSection& section : elf.sections()) {
        if (section.header.sh_type == SHT_NULL)
            continue;
        image.sections.push_back({std::string(section.name), kindOfSection(section.name), section.header.sh_size});
        const auto ownerOf = [&](std::string_view prefix) {
            const auto found =
                section.name.starts_with(prefix) ? kernels.find(section.name.substr(prefix.size())) : kernels.end();
            return found != kernels.end() ? found->second : nullptr;
        };
        const auto bytes = static_cast<std::uint32_t>(section.header.sh_size);
        if (Kernel* kernel = ownerOf(".nv.info."))
            image.parameterOffsets[kernel->symbol] = addKernelAttributes(*kernel, elf.contents(section));
        if (Kernel* kernel = ownerOf(".nv.shared."))
            kernel->resources->sharedBytes = bytes >= reservedShared ? bytes - reservedShared : bytes;
        if (Kernel* kernel = ownerOf(".nv.local."))
            kernel->resources->localBytes += bytes;
        // Before there was an attribute for it, the count of barriers was among the flags of the code's section.
        if (Kernel* kernel = ownerOf(".text."); kernel != nullptr && kernel->resources->barriers == 0)
            kernel->resources->barriers = (section.header.sh_flags >> 20U) & 0x1fU;
    }
    return image;
}

} // namespace kp
