#include "core/binary/debug_sections.h"

#include "core/base/text.h"
#include "core/ptx/lexer.h"

#include <elf.h>

#include <charconv>
#include <unordered_map>

namespace kp {

namespace {

class SectionAssembler {
public:
    explicit SectionAssembler(std::vector<std::string>& symbols) : m_symbols(symbols) {}

    /// The texts must outlive the assembler.
    void add(const std::string& name, std::string_view text) {
        Bytes& bytes = m_sections[name];
        unsigned width = 1;
        for (ptx::Lexer lexer(text); !lexer.peek().empty();) {
            const std::string_view token = lexer.take();
            if (isAmong(token, {".b8", ".b16", ".b32", ".b64"})) {
                width = static_cast<unsigned>(parseUnsigned(token.substr(2)).value_or(8) / 8);
            } else if (lexer.accept(":")) {
                m_labels[token] = bytes.size();
            } else if (token != ",") {
                const bool isNegative = token == "-";
                std::uint64_t value = isNegative ? 0 - numberOf(lexer.take()) : numberOf(token);
                if (ptx::isName(token))
                    m_uses.push_back({&bytes, bytes.size(), width, token});
                if (lexer.accept("+"))
                    value += numberOf(lexer.take());
                bytes.resize(bytes.size() + width);
                std::memcpy(&bytes[bytes.size() - width], &value, width);
            }
        }
    }

    Bytes link() {
        std::unordered_map<std::string_view, std::uint64_t> addresses = std::move(m_labels);
        for (const Use& use : m_uses) {
            const auto [known, isNew] = addresses.try_emplace(use.symbol, (m_symbols.size() + 1) << 32U);
            if (isNew)
                m_symbols.emplace_back(use.symbol);
            std::uint64_t value = 0;
            std::memcpy(&value, &(*use.section)[use.offset], use.width);
            value += known->second;
            std::memcpy(&(*use.section)[use.offset], &value, use.width);
        }
        return asElf();
    }

private:
    struct Use {
        Bytes* section;
        std::size_t offset;
        unsigned width;
        std::string_view symbol;
    };

    /// 0 for a name, and so for the start of a section.
    static std::uint64_t numberOf(std::string_view token) {
        const bool isHexadecimal = token.starts_with("0x");
        token.remove_prefix(isHexadecimal ? 2 : 0);
        std::uint64_t value = 0;
        std::from_chars(token.data(), token.data() + token.size(), value, isHexadecimal ? 16 : 10);
        return value;
    }

    Bytes asElf() const {
        Bytes file(sizeof(Elf64_Ehdr));
        std::vector<Elf64_Shdr> headers(1);
        std::string names(1, '\0');
        const auto addSection = [&](Elf64_Word type, std::size_t name, ByteView contents) {
            headers.push_back({.sh_name = static_cast<Elf64_Word>(name),
                               .sh_type = type,
                               .sh_offset = file.size(),
                               .sh_size = contents.size()});
            file.insert(file.end(), contents.begin(), contents.end());
        };
        for (const auto& [name, bytes] : m_sections) {
            addSection(SHT_PROGBITS, names.size(), bytes);
            names.append(name).push_back('\0');
        }
        addSection(SHT_STRTAB, 0, asBytes(names));
        file.resize((file.size() + 7) / 8 * 8);
        storeRaw(file.data(),
                 Elf64_Ehdr{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                            .e_type = ET_EXEC,
                            .e_machine = EM_CUDA,
                            .e_version = EV_CURRENT,
                            .e_shoff = file.size(),
                            .e_ehsize = sizeof(Elf64_Ehdr),
                            .e_shentsize = sizeof(Elf64_Shdr),
                            .e_shnum = static_cast<Elf64_Half>(headers.size()),
                            .e_shstrndx = static_cast<Elf64_Half>(headers.size() - 1)});
        for (const Elf64_Shdr& header : headers)
            appendRaw(file, header);
        return file;
    }

    std::vector<std::string>& m_symbols;
    std::map<std::string, Bytes> m_sections;
    std::unordered_map<std::string_view, std::uint64_t> m_labels; ///< Those inside the sections, with their offsets.
    std::vector<Use> m_uses;
};

} // namespace

AssembledSections::AssembledSections(const ptx::DebugSections& sections) {
    SectionAssembler assembler(m_symbols);
    for (const auto& [name, text] : sections)
        assembler.add(name, text);
    m_file = assembler.link();
}

std::string AssembledSections::symbolAt(std::uint64_t address) const {
    const std::uint64_t index = (address >> 32U) - 1;
    return index < m_symbols.size() ? m_symbols[index] : "";
}

} // namespace kp
