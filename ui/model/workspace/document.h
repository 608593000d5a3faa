#pragma once

#include "core/source/text_file.h"
#include "ui/model/workspace/tracked_file.h"

#include <QObject>
#include <QPointer>

class QWidget;

namespace kp::ui {

class SourceEditor;

/// An open source or header: the editor that holds its text, and how that text stands to the file.
class Document : public QObject {
    Q_OBJECT

public:
    /// Throws Error for a file that cannot be read as text.
    static std::unique_ptr<Document> open(const fs::path& path);
    /// The same, for a file that is only to be looked at, such as one of the toolkit's headers.
    static std::unique_ptr<Document> readOnly(const fs::path& path);
    /// Text that has no file yet. `path` is only what the compiler calls it.
    static std::unique_ptr<Document> untitled(const fs::path& path, std::string_view text);
    /// The text that a build was made from, which the file at `path` no longer holds. It is untitled, so that no save
    /// goes to that file unasked.
    static std::unique_ptr<Document> asCompiled(const fs::path& path, std::string_view text);
    /// A CUBIN, PTX or fatbin, which is never edited or written. Throws Error where there is no such file.
    static std::unique_ptr<Document> binary(const fs::path& path);
    /// Unsaved text from an earlier run, written when the file's hash was `baseHash`.
    static std::unique_ptr<Document> recovered(const fs::path& path, const TextFile& text, const std::string& baseHash);

    ~Document() override;

    const fs::path& path() const { return m_file.path(); }
    QString name() const;
    /// The name, and what the text is where it is not the file's own.
    QString title() const;
    bool isBinary() const { return m_isBinary; }
    bool isReadOnly() const { return m_isBinary || m_isReadOnly; }
    bool isAsCompiled() const { return m_isUntitled && !m_remark.isEmpty(); }
    bool isUntitled() const { return m_isUntitled; }
    void markUntitled() { m_isUntitled = true; }
    /// Whether closing it would lose text.
    bool isModified() const;
    /// Changed or Gone while the user has yet to decide about what another program did.
    DiskState conflict() const { return m_conflict; }
    const std::string& diskHash() const { return m_file.hash(); }

    SourceEditor* editor() const;
    std::string_view text() const;
    TextFormat format() const { return m_format; }
    bool canEncodeText() const;
    void useUtf8();
    /// Gives a binary its text. `language` is "PTX" or "SASS".
    void showListing(std::string_view listing, const QString& language);

    /// These throw Error, and then change nothing. save() also refuses to overwrite a change that the user has not
    /// been told of.
    void save();
    void saveAs(const fs::path& path);
    void reload();

    /// Follows an outside change where that loses nothing; otherwise it becomes the conflict().
    void checkDisk();
    void keepOwnText();

Q_SIGNALS:
    void edited();
    void stateChanged();
    void reloaded();

private:
    explicit Document(const fs::path& path, bool isBinary = false);
    void refuseIfReadOnly() const;
    void markSaved();

    TrackedFile m_file;
    QPointer<QWidget> m_editor; ///< Whichever of this and the widget's parent ends first deletes it.
    TextFormat m_format;
    DiskState m_conflict = DiskState::Unchanged;
    QString m_remark;
    bool m_isBinary;
    bool m_isReadOnly = false;
    bool m_isUntitled = false;
    bool m_differsFromDisk = false; ///< Even if every edit were undone.
    bool m_hadOwnText = true;       ///< Whether it did so before the conflict.
};

} // namespace kp::ui
