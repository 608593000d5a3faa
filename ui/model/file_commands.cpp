#include "ui/model/file_commands.h"

#include "core/base/limits.h"
#include "core/machine/binary_build.h"
#include "core/project/project_file.h"
#include "ui/kit/qt_text.h"
#include "ui/kit/theme/flat_style.h"
#include "ui/kit/widgets/banner.h"
#include "ui/kit/widgets/file_dialogs.h"
#include "ui/model/examples.h"
#include "ui/model/workspace/workspace.h"

#include <QDir>
#include <QMessageBox>
#include <QPushButton>

namespace kp::ui {
namespace {

enum class Answer { Yes, No, Cancel };

/// Without a text for `no` there is no such button. Enter gives `usual`, which must not be an answer that loses work.
Answer ask(QWidget* window, const QString& question, const QString& detail, const QString& yes, const QString& no = {},
           Answer usual = Answer::Yes) {
    QMessageBox box(QMessageBox::NoIcon, "Kernelpad", question + "\n\n" + detail, QMessageBox::Cancel, window);
    box.setTextFormat(Qt::PlainText);
    QPushButton* yesButton = box.addButton(yes, QMessageBox::AcceptRole);
    const QPushButton* noButton = no.isEmpty() ? nullptr : box.addButton(no, QMessageBox::DestructiveRole);
    box.setDefaultButton(yesButton);
    if (usual == Answer::Cancel)
        box.setDefaultButton(QMessageBox::Cancel);
    box.defaultButton()->setProperty(primaryProperty, true);
    box.exec();
    if (box.clickedButton() == yesButton)
        return Answer::Yes;
    return noButton != nullptr && box.clickedButton() == noButton ? Answer::No : Answer::Cancel;
}

/// Nothing where the file is gone or cannot be read.
std::optional<std::string> textNowIn(const fs::path& file) {
    try {
        return readSource(file);
    } catch (const Error&) {
        return std::nullopt;
    }
}

QStringList changedHeaders(const Inspection& entry) {
    QStringList names;
    for (const IncludedFile& each : entry.includes) {
        if (each.depth > 0 && each.hasChanged)
            names << pathText(each.path.filename());
    }
    names.removeDuplicates();
    return names;
}

} // namespace

FileCommands::FileCommands(Workspace& workspace, Banner& messages, QWidget* window)
    : m_workspace(workspace), m_messages(messages), m_window(window) {}

bool FileCommands::newKernel() {
    return mayDiscardWorkspace() && attempt([this] { m_workspace.openUntitled(); });
}

bool FileCommands::chooseAndOpen() {
    const auto file =
        chooseFileToOpen(m_window, currentFolder(),
                         {tr("Kernels, projects and binaries"), {"cu", "kpad", "cuh", "cubin", "ptx", "fatbin"}});
    return file && open(*file);
}

bool FileCommands::open(const fs::path& file) {
    if (isProjectFile(file) || !isBinaryFile(file))
        return openInPlayground(file);
    m_messages.hide();
    Q_EMIT binaryOpened(absolutePath(file));
    return true;
}

bool FileCommands::openInPlayground(const fs::path& file) {
    if (!mayDiscardWorkspace() || !attempt([&] { m_workspace.open(file); }))
        return false;
    offerProjectBeside();
    return true;
}

bool FileCommands::openEntry(const Inspection& entry) {
    const Build& build = *entry.build;
    if (!mayDiscardWorkspace()) // First, since saving may change the very file.
        return false;
    const QString name = pathText(build.sourcePath.filename());
    const std::optional<std::string> text = textNowIn(build.sourcePath);
    Answer asCompiled = text == build.source ? Answer::No : Answer::Yes;
    if (text && asCompiled == Answer::Yes) {
        asCompiled = ask(m_window, tr("%1 has changed since this build.").arg(name),
                         tr("The source as it was compiled opens as a copy, and the file stays as it is."),
                         tr("Open as &Compiled"), tr("Open the &File"));
    }
    if (asCompiled == Answer::Cancel || !attempt([&] { m_workspace.openBuild(build, asCompiled == Answer::Yes); }))
        return false;

    QStringList notes;
    if (!text && build.sourcePath != untitledPath())
        notes << tr("%1 is gone, so this is the source as it was compiled.").arg(shortPathText(build.sourcePath));
    if (const QStringList headers = changedHeaders(entry); !headers.isEmpty())
        notes << tr("The cache keeps no headers, and these have changed since the build: %1.").arg(headers.join(", "));
    if (!notes.isEmpty())
        m_messages.present(Tone::Info, notes.join(' '));
    return true;
}

void FileCommands::offerProjectBeside() {
    const fs::path project = m_workspace.mainFile().replace_extension(".kpad");
    if (!m_workspace.hasProjectFile() && regularFileStatus(project)) {
        m_messages.present(
            Tone::Info,
            tr("%1, beside this file, may hold its launch and build settings.").arg(pathText(project.filename())),
            {{tr("Open the project"), [this, project] { open(project); }}});
    }
}

bool FileCommands::openLaunch(const fs::path& project, Tone tone, const QString& message) {
    if (!mayDiscardWorkspace())
        return false;
    std::vector<Choice> choices;
    if (!m_workspace.source().isUntitled()) {
        const auto goBack = [this, file = m_workspace.mainFile(), former = m_workspace.project()] {
            if (!mayDiscardWorkspace() || !attempt([&] { m_workspace.open(file); }))
                return m_messages.show();
            m_workspace.chooseProgram();
            m_workspace.editProject([&](Project& opened) {
                opened.program = former.program;
                opened.build = former.build;
                opened.targets = former.targets;
            });
        };
        choices.push_back({tr("Back to the program"), goBack});
    }
    if (!attempt([&] { m_workspace.open(project); }))
        return false;
    m_messages.present(tone, message, choices);
    return true;
}

bool FileCommands::openExample(const Example& example) {
    return mayDiscardWorkspace() && attempt([&] { m_workspace.open(copyExample(example, ExistingFiles::Keep)); });
}

bool FileCommands::resetExample() {
    const Example* example = exampleOwning(m_workspace.mainFile());
    return example != nullptr &&
           ask(m_window, tr("Reset the example “%1”?").arg(example->title),
               tr("Your changes to its files, saved or not, will be lost."), tr("&Reset"), {},
               Answer::Cancel) == Answer::Yes &&
           attempt([&] { m_workspace.open(copyExample(*example, ExistingFiles::Replace)); });
}

bool FileCommands::restore(const Snapshot& work) {
    return mayDiscardWorkspace() && attempt([&] { m_workspace.restore(work); });
}

bool FileCommands::save() {
    if (m_workspace.isBinary() && !m_workspace.hasProjectFile())
        return saveProjectAs();
    if (!saveTexts() || !mayOverwrite(m_workspace.mainFile(), m_workspace.projectConflict()) ||
        !attempt([this] { m_workspace.saveProject(); }))
        return false;
    if (m_workspace.areSettingsModified()) {
        m_messages.present(Tone::Info, tr("The source is saved. Launch and build settings are kept in a project file."),
                           {{tr("Save project…"), [this] { saveProjectAs(); }}});
    }
    return true;
}

bool FileCommands::saveAs(Document& document) {
    if (document.isReadOnly())
        return attempt([&] { document.save(); }); // Which says why not.
    const QPointer alive(&document);              // An outside change can replace the workspace while a dialog is open.
    fs::path suggestion = document.isUntitled() ? currentFolder() / document.path().filename() : document.path();
    if (const fs::path& original = document.path(); document.isAsCompiled() && regularFileStatus(original))
        suggestion = original.parent_path() / (original.stem().string() + "-as-compiled.cu");
    const auto file =
        chooseFileToSave(m_window, tr("Save File As"), suggestion, {{tr("CUDA source"), {"cu", "cuh", "h", "hpp"}}});
    if (!file || !alive || !settleEncoding(document) || !attempt([&] { m_workspace.saveDocumentAs(document, *file); }))
        return false;
    Q_EMIT saved();
    return true;
}

bool FileCommands::saveProjectAs() {
    if (!saveTexts())
        return false;
    const auto file =
        chooseFileToSave(m_window, tr("Save Project As"), m_workspace.mainFile().replace_extension(".kpad"),
                         {{tr("Kernelpad project"), {"kpad"}}});
    return file && attempt([&] { m_workspace.saveProjectAs(*file); });
}

bool FileCommands::closeHeader(Document& header) {
    if (&header == &m_workspace.source())
        return false;
    if (header.isModified()) {
        const Answer answer = ask(m_window, tr("Save the changes to %1?").arg(header.name()),
                                  tr("Otherwise they will be lost."), tr("&Save"), tr("&Discard"));
        if (answer == Answer::Cancel || (answer == Answer::Yes && !saveText(header)))
            return false;
    }
    m_workspace.closeHeader(header);
    return true;
}

bool FileCommands::mayDiscardWorkspace() {
    Q_EMIT aboutToDiscard();
    if (!m_workspace.isModified())
        return true;
    QStringList unsaved;
    for (const auto& document : m_workspace.documents()) {
        if (document->isModified())
            unsaved << document->name();
    }
    if (m_workspace.areSettingsModified())
        unsaved << tr("the launch and build settings");
    const Answer answer = ask(m_window, tr("Save your changes?"), tr("Not saved yet: %1.").arg(unsaved.join(", ")),
                              tr("&Save"), tr("&Discard"));
    if (answer != Answer::Yes)
        return answer == Answer::No;
    return m_workspace.areSettingsModified() && !m_workspace.hasProjectFile() ? saveProjectAs() : save();
}

bool FileCommands::saveTexts() {
    // NOLINTNEXTLINE(modernize-loop-convert): the list can change while a dialog is open.
    for (std::size_t index = 0; index < m_workspace.documents().size(); ++index) {
        Document& document = *m_workspace.documents()[index];
        if ((document.isModified() || document.isUntitled()) && !saveText(document))
            return false;
    }
    Q_EMIT saved();
    return true;
}

bool FileCommands::saveText(Document& document) {
    if (document.isUntitled())
        return saveAs(document);
    return mayOverwrite(document.path(), document.conflict()) && settleEncoding(document) &&
           attempt([&] { document.save(); });
}

bool FileCommands::mayOverwrite(const fs::path& file, DiskState conflict) {
    return conflict != DiskState::Changed || ask(m_window, tr("Overwrite %1?").arg(pathText(file.filename())),
                                                 tr("Another program has changed it, and those changes will be lost."),
                                                 tr("&Overwrite"), {}, Answer::Cancel) == Answer::Yes;
}

bool FileCommands::settleEncoding(Document& document) {
    if (document.canEncodeText())
        return true;
    const QString detail =
        tr("Its encoding, %1, cannot hold some of the characters.").arg(toQt(nameOf(document.format().encoding)));
    if (ask(m_window, tr("Save %1 as UTF-8?").arg(document.name()), detail, tr("&Save as UTF-8")) != Answer::Yes)
        return false;
    document.useUtf8();
    return true;
}

fs::path FileCommands::currentFolder() const {
    const bool hasFolder = m_workspace.isOpen() && !m_workspace.source().isUntitled();
    return hasFolder ? m_workspace.mainFile().parent_path() : toPath(QDir::currentPath());
}

bool FileCommands::attempt(const std::function<void()>& action) {
    try {
        action();
        m_messages.hide();
        return true;
    } catch (const Error& failure) {
        m_messages.present(Tone::Danger, failure.what());
        return false;
    }
}

} // namespace kp::ui
