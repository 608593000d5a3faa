#include "core/base/codec.h"
#include "core/cache/foreign/reader.h"
#include "core/cache/layout.h"

namespace kp::foreign {
namespace {

/// The members of a stored build that any tool's entry has.
struct StoredCode {
    Bytes cubin;
    std::string ptx;
    std::string source;
};
KP_MEMBERS(StoredCode, cubin, ptx, source)

void addContents(const CacheEntry& stored, Reading& reading) {
    for (const KeyField& field : stored.head.key)
        reading.addFact(field.label, field.value);
    const auto code = decode<StoredCode>(stored.payload);
    reading.addSource(fs::path(stored.head.summary.source.path).filename(), code.source);
    reading.addBinary(code.cubin.empty() ? asBytes(code.ptx) : code.cubin);
}

/// Against entryPath(), without taking paths apart.
bool isNamedAfter(const EntryFiles& entry, const EntryHead& head) {
    const EntryName name{hashDependencyPaths(head.dependencies), entryId(head.key, head.dependencies)};
    return entry.name() == name.fileName() &&
           entry.parent().folder().path().ends_with(hashKey(head.key).insert(2, "/"));
}

class KernelpadReader final : public Reader {
public:
    KernelpadReader() : Reader({.tool = Tool::Kernelpad, .removal = Removal::AndEmptySubfolders}) {}

    /// The caller knows which folder is ours.
    std::vector<fs::path> places() const override { return {}; }

    Role roleOf(const Folder& /*cache*/, Subpath subpath, const FolderChild& child) const override {
        if (subpath.size() == 3)
            return child.isFile() && EntryName::parse(child.name) ? Role::Entry : Role::Unrelated;
        if (subpath.empty() && child.isFolder() && child.name == "upkeep")
            return Role::Auxiliary;
        const bool fits = subpath.empty() ? child.name == "entries" : isHex(child.name, subpath.size() == 1 ? 2 : 30);
        return child.isFolder() && fits ? Role::Subfolder : Role::Unrelated;
    }

    void read(const EntryFiles& entry, Reading& reading) const override {
        reading.item.id = EntryName::parse(entry.name()).value_or(EntryName{}).id;
        reading.evidence = Evidence::For; // No one else has such names.
        CacheEntry stored = decodeEntry(reading.loadWhole(entry.mainFile()));
        if (!isNamedAfter(entry, stored.head))
            throw badInput("The file's name belongs to another entry.");

        EntrySummary& summary = stored.head.summary;
        if (reading.wantsContents())
            addContents(stored, reading);
        reading.item.target = std::move(summary.target);
        reading.item.kernels = std::move(summary.kernels);
        reading.item.registers = summary.registers;
        reading.item.codeHash = summary.codeHash;
        reading.item.sourceName = summary.source.path;
        bool isFresh = reading.requireUnchanged(summary.source);
        for (const Dependency& header : stored.head.dependencies)
            isFresh = isFresh && reading.requireUnchanged(header);
    }
};

} // namespace

const Reader& kernelpadReader() {
    static const KernelpadReader reader;
    return reader;
}

} // namespace kp::foreign
