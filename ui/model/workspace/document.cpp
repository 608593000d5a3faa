#include "ui/model/workspace/document.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "ui/kit/code/source_editor.h"
#include "ui/kit/qt_text.h"

namespace kp::ui {

Document::Document(const fs::path& path, bool isBinary)
    : m_file(path, limits::sourceBytes),
      m_editor(new SourceEditor(isBinary ? CodeView::Syntax::Assembly : CodeView::Syntax::Code)), m_isBinary(isBinary) {
    editor()->setReadOnly(isBinary);
    connect(editor(), &QsciScintilla::textChanged, this, &Document::edited);
    connect(editor(), &QsciScintilla::modificationChanged, this, &Document::stateChanged);
}

Document::~Document() {
    delete m_editor;
}

std::unique_ptr<Document> Document::open(const fs::path& path) {
    std::unique_ptr<Document> document(new Document(path));
    const TextFile file = decodeText(document->m_file.read(), path);
    document->m_format = file.format;
    document->editor()->load(file.text);
    return document;
}

std::unique_ptr<Document> Document::readOnly(const fs::path& path) {
    std::unique_ptr<Document> document = open(path);
    document->m_isReadOnly = true;
    document->m_remark = tr("read-only");
    document->editor()->setReadOnly(true);
    return document;
}

std::unique_ptr<Document> Document::untitled(const fs::path& path, std::string_view text) {
    std::unique_ptr<Document> document(new Document(path));
    document->m_isUntitled = true;
    document->editor()->load(text);
    return document;
}

std::unique_ptr<Document> Document::asCompiled(const fs::path& path, std::string_view text) {
    const TextFile file = decodeText(std::string(text), path);
    std::unique_ptr<Document> document = untitled(path, file.text);
    document->m_format = file.format;
    document->m_remark = tr("as compiled");
    return document;
}

std::unique_ptr<Document> Document::binary(const fs::path& path) {
    if (std::error_code absent; !fs::is_regular_file(path, absent))
        throw badInput("There is no file {}.", path.string());
    return std::unique_ptr<Document>(new Document(path, true));
}

std::unique_ptr<Document> Document::recovered(const fs::path& path, const TextFile& text, const std::string& baseHash) {
    std::unique_ptr<Document> document(new Document(path));
    document->m_file.poll();
    document->m_format = text.format;
    document->m_differsFromDisk = true;
    if (document->diskHash() != baseHash)
        document->m_conflict = document->m_file.exists() ? DiskState::Changed : DiskState::Gone;
    document->editor()->load(text.text);
    return document;
}

QString Document::name() const {
    return pathText(path().filename());
}

QString Document::title() const {
    return m_remark.isEmpty() ? name() : QString("%1 (%2)").arg(name(), m_remark);
}

bool Document::isModified() const {
    return !isReadOnly() && (m_differsFromDisk || editor()->isModified());
}

SourceEditor* Document::editor() const {
    return qobject_cast<SourceEditor*>(m_editor);
}

std::string_view Document::text() const {
    return editor()->contents();
}

bool Document::canEncodeText() const {
    try {
        encodeText(text(), m_format);
        return true;
    } catch (const Error&) {
        return false;
    }
}

void Document::useUtf8() {
    m_format.encoding = Encoding::Utf8;
}

void Document::showListing(std::string_view listing, const QString& language) {
    editor()->setReadOnly(false);
    editor()->load(listing);
    editor()->setReadOnly(true);
    m_remark = tr("%1, read-only").arg(language);
    Q_EMIT stateChanged();
}

void Document::save() {
    refuseIfReadOnly();
    if (m_file.poll() == DiskState::Changed) {
        m_conflict = DiskState::Changed;
        m_differsFromDisk = true;
        Q_EMIT stateChanged();
        throw badInput("{} was not saved, because another program has just changed it.", path().filename().string());
    }
    m_file.write(encodeText(text(), m_format));
    markSaved();
}

void Document::saveAs(const fs::path& path) {
    refuseIfReadOnly();
    TrackedFile file(path, limits::sourceBytes);
    file.write(encodeText(text(), m_format));
    m_file = std::move(file);
    m_isUntitled = false;
    m_remark.clear();
    markSaved();
}

void Document::reload() {
    const TextFile file = decodeText(m_file.read(), path());
    m_format = file.format;
    if (file.text != text())
        editor()->replaceContents(file.text);
    markSaved();
    Q_EMIT reloaded();
}

void Document::checkDisk() {
    const DiskState state = m_isUntitled || isReadOnly() ? DiskState::Unchanged : m_file.poll();
    if (state == DiskState::Unchanged)
        return;
    // Some programs save by deleting the file and then writing it anew.
    const bool hasOnlyVanished = m_conflict == DiskState::Gone && !m_hadOwnText && !editor()->isModified();
    if (state == DiskState::Changed && (!isModified() || hasOnlyVanished)) {
        try {
            return reload();
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): it is no longer text, which is a conflict.
        }
    }
    m_hadOwnText = std::exchange(m_differsFromDisk, true);
    m_conflict = state;
    Q_EMIT stateChanged();
}

void Document::keepOwnText() {
    m_conflict = DiskState::Unchanged;
    Q_EMIT stateChanged();
}

void Document::refuseIfReadOnly() const {
    if (m_isBinary)
        throw badInput("{} is a binary, which is never written. Save Project As keeps its launch settings.",
                       path().filename().string());
    if (m_isReadOnly)
        throw badInput("{} is open read-only, so it is never written.", path().filename().string());
}

void Document::markSaved() {
    m_conflict = DiskState::Unchanged;
    m_differsFromDisk = false;
    editor()->setModified(false);
    Q_EMIT stateChanged();
}

} // namespace kp::ui
