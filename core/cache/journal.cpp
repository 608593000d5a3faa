#include "core/cache/journal.h"

#include "core/base/error.h"
#include "core/base/shared_files.h"
#include "core/cache/entry.h"

namespace kp {
namespace {

constexpr std::array<char, 4> mark{'K', 'P', 'J', Journal::formatVersion};

struct RecordHead {
    std::array<char, 4> mark;
    std::uint32_t length;
    std::uint32_t checksum;
};

std::uint32_t checksumOf(ByteView body) {
    return static_cast<std::uint32_t>(hashCode(body));
}

std::optional<ByteView> bodyAt(FileWindow& file, std::uint64_t offset) {
    const ByteView start = file.bytesAt(offset, sizeof(RecordHead));
    if (start.size() < sizeof(RecordHead))
        return std::nullopt;
    const auto head = loadRaw<RecordHead>(start.data());
    constexpr std::uint32_t longest = 1U << 20U;
    if (head.mark != mark || head.length > longest)
        return std::nullopt;
    const ByteView body = file.bytesAt(offset + sizeof head, head.length);
    return body.size() == head.length && checksumOf(body) == head.checksum ? std::optional(body) : std::nullopt;
}

} // namespace

Bytes Journal::frame(ByteView body) {
    Bytes record;
    appendRaw(record, RecordHead{mark, static_cast<std::uint32_t>(body.size()), checksumOf(body)});
    record.insert(record.end(), body.begin(), body.end());
    return record;
}

bool Journal::append(ByteView body, std::uint64_t stepBytes) const {
    const Bytes record = frame(body);
    auto size = appendToFile(m_file, record);
    if (!size) {
        std::error_code ignored;
        fs::create_directories(m_file.parent_path(), ignored);
        size = appendToFile(m_file, record);
    }
    return size && *size / stepBytes != (*size - record.size()) / stepBytes;
}

bool Journal::read(const std::function<void(ByteView)>& visit) const {
    FileWindow file(m_file);
    std::uint64_t at = file.fileSize() - std::min(file.fileSize(), readLimitBytes);
    bool isInCutRecord = at > 0;
    bool isSound = true;
    while (at < file.fileSize()) {
        if (const auto body = bodyAt(file, at)) {
            visit(*body);
            at += sizeof(RecordHead) + body->size();
            isInCutRecord = false;
        } else {
            isSound = isSound && isInCutRecord;
            ++at;
        }
    }
    return isSound;
}

bool Journal::rewrite(std::span<const Bytes> bodies) const {
    Bytes contents;
    for (const Bytes& body : bodies) {
        const Bytes record = frame(body);
        contents.insert(contents.end(), record.begin(), record.end());
    }
    try {
        writeFileAtomically(m_file, contents, FileRole::Disposable);
        return true;
    } catch (const Error&) {
        return false;
    }
}

void Journal::remove() const {
    std::error_code ignored;
    fs::remove(m_file, ignored);
}

} // namespace kp
