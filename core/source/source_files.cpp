#include "core/source/source_files.h"

#include "core/base/codec.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/sha256.h"
#include "core/source/text_file.h"

#include <sys/stat.h>

namespace kp {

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
    return decodeText(std::move(*bytes), path).text;
}

const std::string* SourceFiles::text(const std::string& path) {
    auto known = m_texts.find(path);
    if (known == m_texts.end())
        known = m_texts.emplace(path, load(path)).first;
    return known->second ? &*known->second : nullptr;
}

Dependency SourceFiles::observe(const std::string& path) {
    const auto [hash, isNew] = m_hashes.try_emplace(path);
    if (isNew) {
        try {
            if (const std::string* contents = text(path))
                hash->second = sha256Hex(*contents);
        } catch (const Error&) {
            hash->second = "unusable";
        }
    }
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
