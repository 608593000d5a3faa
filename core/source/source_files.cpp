#include "core/source/source_files.h"

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/base/text.h"
#include "core/source/text_file.h"
#include "core/toolkit/build_id.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/stat.h>

namespace kp {
namespace {

/// Spares reading a compiler's hundred megabytes to learn that they are no text.
bool isMachineCode(const std::string& path) {
    const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    return file && isAmong(file.readAt(0, 4), {"\177ELF", "!<ar", "BC\xC0\xDE"});
}

std::string hashOfNames(const fs::path& folder, const fs::path& ending) {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : listFolder(folder)) {
        if (entry.path().extension() == ending)
            names.push_back(entry.path().filename());
    }
    std::ranges::sort(names);
    return sha256Hex(join(names, "/"));
}

} // namespace

std::optional<SourceFiles::FileId> SourceFiles::idOf(const fs::path& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 ? std::optional(FileId{status.st_dev, status.st_ino}) : std::nullopt;
}

/// By any name, and also for a file that has never been saved.
const UnsavedFile* SourceFiles::findUnsaved(const fs::path& path) {
    while (m_unsavedIds.size() < m_unsaved.size())
        m_unsavedIds.push_back(idOf(m_unsaved[m_unsavedIds.size()].path));
    const auto id = m_unsaved.empty() ? std::nullopt : idOf(path);
    const std::string lastPart = '/' + path.filename().native();
    for (std::size_t index = 0; index < m_unsaved.size(); ++index) {
        const fs::path& other = m_unsaved[index].path;
        std::error_code absent;
        if ((id && id == m_unsavedIds[index]) ||
            (other.native().ends_with(lastPart) &&
             (other == path || fs::equivalent(other.parent_path(), path.parent_path(), absent))))
            return &m_unsaved[index];
    }
    return nullptr;
}

std::optional<std::string> SourceFiles::load(const std::string& path) {
    if (const UnsavedFile* unsaved = findUnsaved(path))
        return unsaved->text;
    auto bytes = readFileIfPresent(path, limits::sourceBytes);
    if (!bytes)
        return std::nullopt;
    return sourceText(std::move(*bytes), path);
}

const std::string* SourceFiles::text(const std::string& path) {
    auto known = m_texts.find(path);
    if (known == m_texts.end())
        known = m_texts.emplace(path, load(path)).first;
    return known->second ? &*known->second : nullptr;
}

std::string SourceFiles::hashOf(const std::string& path) {
    constexpr off_t largeBytes = 64 << 10;
    if (const auto known = m_texts.find(path); known != m_texts.end() && known->second)
        return sha256Hex(*known->second);
    struct stat status {};
    const bool exists = ::stat(path.c_str(), &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return std::string(Dependency::folder);
    if (const auto star = path.rfind("/*."); !exists && star != npos && star == path.rfind('/'))
        return "names " + hashOfNames(path.substr(0, star), path.substr(star + 2));
    if (!exists && m_unsaved.empty()) {
        m_texts.try_emplace(path);
        return "";
    }
    try {
        if (status.st_size < largeBytes || !isMachineCode(path)) {
            const std::string* contents = text(path);
            return contents != nullptr ? sha256Hex(*contents) : "";
        }
    } catch (const std::runtime_error&) { // NOLINT(bugprone-empty-catch): it is no text, or cannot be read.
    }
    return "file " + fileIdentity(path).value_or("");
}

Dependency SourceFiles::observe(const std::string& path) {
    const auto [hash, isNew] = m_hashes.try_emplace(path);
    if (isNew)
        hash->second = hashOf(path);
    return {path, hash->second};
}

void writeValue(CborWriter& writer, const Dependency& value) {
    writer.beginList(2);
    writer.text(value.path);
    writer.text(value.hash);
}

void readValue(CborReader& reader, Dependency& value) {
    reader.beginListOf(2);
    value.path = reader.text();
    value.hash = reader.text();
    reader.end();
}

} // namespace kp
