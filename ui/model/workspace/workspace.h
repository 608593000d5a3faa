#pragma once

#include "core/machine/build_flow.h"
#include "ui/model/workspace/document.h"
#include "ui/model/workspace/snapshot.h"

#include <QTimer>

namespace kp::ui {

class SettingsStore;

/// What the compiler calls a new kernel until it is saved. No file is ever there.
fs::path untitledPath();

/// What is open: one project, its source, and any headers. It asks the user nothing.
/// Whatever reads or writes a file throws Error, and then leaves everything as it was.
class Workspace : public QObject {
    Q_OBJECT

public:
    using Documents = std::vector<std::unique_ptr<Document>>;

    explicit Workspace(SettingsStore& settings);

    void open(const fs::path& file);
    void openUntitled();
    /// With a build's settings, and either the text that it was made from or the file as it is now.
    void openBuild(const Build& build, bool isAsCompiled);
    void restore(const Snapshot& snapshot);
    bool isOpen() const { return !m_documents.empty(); }
    /// Whether a CUBIN, PTX or fatbin stands in the place of the source.
    bool isBinary() const { return isOpen() && source().isBinary(); }
    /// The project file, or else the source.
    fs::path mainFile() const;

    const Project& project() const { return m_project; }
    void editProject(const std::function<void(Project&)>& edit);
    bool hasProjectFile() const { return m_projectFile.has_value(); }
    bool areSettingsModified() const;
    bool isModified() const;

    /// Whether the source has a main(). After an edit this lags a moment, unless lookForMain() is called.
    bool hasMain() const { return m_hasMain; }
    void lookForMain();
    /// Whether Run means the whole program. So it does for a bare source, until the user chooses a kernel.
    bool runsProgram() const { return m_hasMain && (m_project.program.isChosen || m_prefersProgram); }
    void chooseProgram();
    /// An empty name leaves it to the build which one.
    void chooseKernel(const std::string& name);

    /// The source comes first.
    const Documents& documents() const { return m_documents; }
    Document& source() const { return *m_documents.front(); }
    Document* findDocument(const fs::path& path) const;
    Document& openDocument(const fs::path& path);
    /// A file that is open already stays as it is.
    Document& openReadOnly(const fs::path& path);
    void closeHeader(Document& header);
    void saveDocumentAs(Document& document, const fs::path& path);

    void saveProject();
    void saveProjectAs(const fs::path& file);
    void reloadProject();
    DiskState projectConflict() const;
    /// Why the project file, as another program left it, could not be reloaded; otherwise empty.
    const std::string& projectProblem() const { return m_projectProblem; }
    void keepOwnSettings();
    /// Looks for what other programs did to the open files.
    void checkDisk();

    /// Those of the project file's options that could write files or start programs, until the user allows them.
    std::vector<std::string> optionsAwaitingConsent() const;
    void allowOptions();

    /// Whether the user lets the programs in the folder of mainFile() run with their own rights. An untitled text has
    /// no folder, and is never trusted.
    bool isFolderTrusted() const;
    void setFolderTrusted(bool isTrusted);

    BuildInput buildInput() const;
    Snapshot snapshot() const;

Q_SIGNALS:
    /// Another project has taken the place of the last. projectChanged() follows.
    void opened();
    void projectChanged();
    void documentAdded(kp::ui::Document* document);
    void documentClosing(kp::ui::Document* document);
    void textEdited();
    /// hasMain() or runsProgram().
    void subjectChanged();
    /// A name, a conflict, or what is unsaved.
    void stateChanged();
    /// A text or the settings now follow an outside change.
    void reloaded();

private:
    void replace(Project project, std::optional<TrackedFile> file, Documents documents,
                 const std::vector<std::string>& trusted = {});
    Document& add(std::unique_ptr<Document> document);
    void distrustUnknownOptions(const std::vector<std::string>& trusted);
    std::vector<std::string> trustedOptions() const;
    void rememberTrust();
    void writeProject(TrackedFile file);
    void followProjectFile();
    bool sourceHasMain() const;
    void announceSubject();
    fs::path realFolder() const;
    void reportProjectConflict(DiskState state);

    SettingsStore& m_settings;
    Project m_project;
    std::optional<Project> m_savedProject; ///< Nothing where what the file holds is unknown.
    std::optional<TrackedFile> m_projectFile;
    DiskState m_projectConflict = DiskState::Unchanged;
    std::string m_projectProblem;
    std::vector<std::string> m_distrustedOptions;
    Documents m_documents;
    bool m_hasMain = false;
    bool m_prefersProgram = false;
    std::pair<bool, bool> m_announcedSubject; ///< hasMain() and runsProgram().
    QTimer m_mainSearch;
};

} // namespace kp::ui
