#include "ui/model/workspace/tracked_file.h"

#include "core/base/error.h"
#include "core/base/sha256.h"

namespace kp::ui {

std::string TrackedFile::read() {
    m_bytes = readFile(m_path, m_limitBytes);
    m_hash = sha256Hex(m_bytes);
    return m_bytes;
}

void TrackedFile::write(std::string_view bytes) {
    writeFileAtomically(m_path, asBytes(bytes));
    m_bytes = bytes;
    m_hash = sha256Hex(bytes);
}

DiskState TrackedFile::poll() {
    const std::string former = m_hash;
    try {
        read();
    } catch (const Error&) {
        m_hash.clear();
    }
    if (m_hash == former)
        return DiskState::Unchanged;
    return exists() ? DiskState::Changed : DiskState::Gone;
}

} // namespace kp::ui
