#include "ui/model/workspace/workspace.h"

#include "core/analysis/inspect/inspection.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/base/user_folders.h"
#include "core/machine/binary_build.h"
#include "core/project/project_file.h"
#include "core/project/toml_comments.h"
#include "core/source/main_function.h"
#include "ui/model/workspace/settings.h"

namespace kp::ui {
namespace {

constexpr std::string_view starterSource = R"(__global__ void scale(int n, float factor, const float* in, float* out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = factor * in[i];
}
)";

bool isAmong(const std::string& text, const std::vector<std::string>& list) {
    return std::find(list.begin(), list.end(), text) != list.end();
}

Workspace::Documents alone(std::unique_ptr<Document> source) {
    Workspace::Documents documents;
    documents.push_back(std::move(source));
    return documents;
}

std::unique_ptr<Document> openSource(const fs::path& path) {
    return isBinaryFile(path) ? Document::binary(path) : Document::open(path);
}

} // namespace

fs::path untitledPath() {
    return dataFolder() / "untitled" / "untitled.cu";
}

Workspace::Workspace(SettingsStore& settings) : m_settings(settings) {
    m_mainSearch.setSingleShot(true);
    m_mainSearch.setInterval(std::chrono::milliseconds(150));
    connect(&m_mainSearch, &QTimer::timeout, this, &Workspace::lookForMain);
    connect(this, &Workspace::textEdited, &m_mainSearch, qOverload<>(&QTimer::start));
    connect(this, &Workspace::projectChanged, this, &Workspace::announceSubject);
}

void Workspace::open(const fs::path& file) {
    const fs::path path = absolutePath(file);
    std::optional<TrackedFile> projectFile;
    if (isProjectFile(path))
        projectFile.emplace(path, limits::projectBytes);
    Project project = projectFile ? parseProject(projectFile->read(), path) : Project::forSource(path);
    auto source = openSource(project.sourcePath);
    m_savedProject = project;
    replace(std::move(project), std::move(projectFile), alone(std::move(source)));
    m_settings.addRecentFile(path);
}

void Workspace::openUntitled() {
    const Project project = Project::forSource(untitledPath());
    m_savedProject = project;
    replace(project, std::nullopt, alone(Document::untitled(project.sourcePath, starterSource)));
}

void Workspace::openBuild(const Build& build, bool isAsCompiled) {
    const Project project = projectOf(build);
    auto source =
        isAsCompiled ? Document::asCompiled(project.sourcePath, build.source) : Document::open(project.sourcePath);
    m_savedProject = project; // The cache entry holds these settings, so closing them loses nothing.
    replace(project, std::nullopt, alone(std::move(source)));
    if (!isAsCompiled)
        m_settings.addRecentFile(project.sourcePath);
}

void Workspace::restore(const Snapshot& snapshot) {
    Project project = parseProject(snapshot.project, snapshot.mainFile);
    Documents texts;
    for (const UnsavedDocument& each : snapshot.documents)
        texts.push_back(Document::recovered(each.path, each.text, each.baseHash));
    if (texts.empty() || texts.front()->path() != project.sourcePath)
        texts.insert(texts.begin(), openSource(project.sourcePath));
    if (project.sourcePath == untitledPath())
        texts.front()->markUntitled();

    std::optional<TrackedFile> file;
    m_savedProject = Project::forSource(project.sourcePath);
    if (isProjectFile(snapshot.mainFile)) {
        file.emplace(snapshot.mainFile, limits::projectBytes);
        try {
            m_savedProject = parseProject(file->read(), file->path());
        } catch (const Error&) {
            m_savedProject.reset();
        }
    }
    // Settings that were not changed here follow the file, which may be newer.
    if (!snapshot.areSettingsModified && m_savedProject && m_savedProject->sourcePath == project.sourcePath)
        project = *m_savedProject;

    replace(std::move(project), std::move(file), std::move(texts), snapshot.trustedOptions);
}

fs::path Workspace::mainFile() const {
    return m_projectFile ? m_projectFile->path() : m_project.sourcePath;
}

void Workspace::editProject(const std::function<void(Project&)>& edit) {
    Project edited = m_project;
    edit(edited);
    if (edited == m_project)
        return;
    m_project = std::move(edited);
    Q_EMIT projectChanged();
    Q_EMIT stateChanged();
}

bool Workspace::areSettingsModified() const {
    if (!m_savedProject)
        return isOpen();
    Project current = m_project;
    current.kernel = m_savedProject->kernel; // Looking at another kernel is not an edit worth a question.
    current.program.isChosen = m_savedProject->program.isChosen;
    if (!m_projectFile) // Nor are a bare program's arguments, any more than in a shell.
        current.program.arguments = m_savedProject->program.arguments;
    return current != *m_savedProject;
}

bool Workspace::isModified() const {
    return areSettingsModified() ||
           std::any_of(m_documents.begin(), m_documents.end(), [](const auto& each) { return each->isModified(); });
}

void Workspace::lookForMain() {
    m_mainSearch.stop();
    m_hasMain = sourceHasMain();
    announceSubject();
}

void Workspace::chooseProgram() {
    editProject([](Project& project) { project.program.isChosen = true; });
}

void Workspace::chooseKernel(const std::string& name) {
    m_prefersProgram = false;
    editProject([&](Project& project) {
        project.program.isChosen = false;
        project.kernel = name;
    });
    announceSubject();
}

Document* Workspace::findDocument(const fs::path& path) const {
    const fs::path wanted = path.lexically_normal();
    const auto found = std::find_if(m_documents.begin(), m_documents.end(),
                                    [&](const auto& each) { return each->path().lexically_normal() == wanted; });
    return found != m_documents.end() ? found->get() : nullptr;
}

Document& Workspace::openDocument(const fs::path& path) {
    Document* known = findDocument(path);
    return known != nullptr ? *known : add(Document::open(path));
}

Document& Workspace::openReadOnly(const fs::path& path) {
    Document* known = findDocument(path);
    return known != nullptr ? *known : add(Document::readOnly(path));
}

void Workspace::closeHeader(Document& header) {
    Q_EMIT documentClosing(&header);
    std::erase_if(m_documents, [&](const auto& each) { return each.get() == &header; });
    Q_EMIT stateChanged();
}

void Workspace::saveDocumentAs(Document& document, const fs::path& path) {
    if (const Document* other = findDocument(path); other != nullptr && other != &document)
        throw badInput("{} is open in another tab. Close that first, or choose another name.", path.string());
    if (isProjectFile(path))
        throw badInput("A source cannot be named {}, which is the name of a project.", path.filename().string());
    document.saveAs(path);
    if (&document != &source())
        return;
    m_project.sourcePath = path;
    if (!m_projectFile) {
        m_savedProject = Project::forSource(path);
        relocate(m_project, m_savedProject->folder);
        m_settings.addRecentFile(path);
    }
    Q_EMIT projectChanged();
    Q_EMIT stateChanged();
}

void Workspace::saveProject() {
    if (!m_projectFile || m_project == m_savedProject)
        return;
    if (m_projectFile->poll() == DiskState::Changed) {
        reportProjectConflict(DiskState::Changed);
        throw badInput("{} was not saved, because another program has just changed it.",
                       mainFile().filename().string());
    }
    writeProject(*m_projectFile);
}

void Workspace::saveProjectAs(const fs::path& file) {
    if (!isProjectFile(file))
        throw badInput("{} was not written: the name of a project must end in .kpad.", file.filename().string());
    writeProject({file, limits::projectBytes});
    m_settings.addRecentFile(file);
}

void Workspace::reloadProject() {
    if (!m_projectFile)
        return;
    Project project = parseProject(m_projectFile->read(), m_projectFile->path());
    if (project.sourcePath != m_project.sourcePath) {
        if (std::any_of(m_documents.begin(), m_documents.end(), [](const auto& each) { return each->isModified(); }))
            throw badInput("{} now names another source. Save your edits first.", mainFile().filename().string());
        return open(mainFile());
    }
    m_savedProject = m_project = std::move(project);
    m_projectConflict = DiskState::Unchanged;
    m_projectProblem.clear();
    distrustUnknownOptions({});
    Q_EMIT projectChanged();
    Q_EMIT stateChanged();
    Q_EMIT reloaded();
}

DiskState Workspace::projectConflict() const {
    // Saving would write over a file that its author is still mending.
    return !m_projectProblem.empty() && m_project != m_savedProject ? DiskState::Changed : m_projectConflict;
}

void Workspace::keepOwnSettings() {
    m_projectConflict = DiskState::Unchanged;
    Q_EMIT stateChanged();
}

void Workspace::checkDisk() {
    for (const auto& document : m_documents)
        document->checkDisk();
    const DiskState state = m_projectFile ? m_projectFile->poll() : DiskState::Unchanged;
    if (state == DiskState::Unchanged)
        return;
    if (state == DiskState::Changed && !areSettingsModified())
        followProjectFile();
    else
        reportProjectConflict(state);
}

std::vector<std::string> Workspace::optionsAwaitingConsent() const {
    std::vector<std::string> options = optionsNeedingConsent(m_project);
    std::erase_if(options, [this](const std::string& each) { return !isAmong(each, m_distrustedOptions); });
    return options;
}

void Workspace::allowOptions() {
    m_distrustedOptions.clear();
    rememberTrust();
    Q_EMIT stateChanged();
}

bool Workspace::isFolderTrusted() const {
    return isOpen() && !source().isUntitled() && m_settings.values().trustedFolders.contains(realFolder());
}

void Workspace::setFolderTrusted(bool isTrusted) {
    m_settings.update([&](Settings& settings) {
        if (isTrusted && !source().isUntitled())
            settings.trustedFolders.insert(realFolder());
        else
            settings.trustedFolders.erase(realFolder());
    });
    Q_EMIT stateChanged();
}

BuildInput Workspace::buildInput() const {
    BuildInput input{.project = m_project, .trustedOptions = trustedOptions()};
    for (const auto& document : m_documents) {
        if (document->isModified() || document->isUntitled())
            input.unsavedFiles.push_back(
                {document->path(), sourceText({std::string(document->text()), document->format()})});
    }
    return input;
}

Snapshot Workspace::snapshot() const {
    Snapshot result{mainFile(), formatProject(m_project, mainFile()), areSettingsModified(), trustedOptions()};
    for (const auto& each : m_documents) {
        if (each->isModified() || each->isUntitled())
            result.documents.push_back({each->path(), {std::string(each->text()), each->format()}, each->diskHash()});
    }
    return result;
}

void Workspace::replace(Project project, std::optional<TrackedFile> file, Documents documents,
                        const std::vector<std::string>& trusted) {
    while (!m_documents.empty()) {
        Q_EMIT documentClosing(m_documents.back().get());
        m_documents.pop_back();
    }
    m_project = std::move(project);
    m_projectFile = std::move(file);
    m_projectConflict = DiskState::Unchanged;
    m_projectProblem.clear();
    distrustUnknownOptions(trusted);
    for (auto& document : documents)
        add(std::move(document));
    m_prefersProgram = !m_projectFile && m_project.kernel.empty();
    m_hasMain = sourceHasMain();
    Q_EMIT opened();
    Q_EMIT projectChanged();
    Q_EMIT stateChanged();
}

Document& Workspace::add(std::unique_ptr<Document> document) {
    Document& added = *m_documents.emplace_back(std::move(document));
    connect(&added, &Document::edited, this, &Workspace::textEdited);
    connect(&added, &Document::stateChanged, this, &Workspace::stateChanged);
    connect(&added, &Document::reloaded, this, &Workspace::reloaded);
    Q_EMIT documentAdded(&added);
    return added;
}

void Workspace::distrustUnknownOptions(const std::vector<std::string>& trusted) {
    const auto& allowedByProject = m_settings.values().allowedOptions;
    const auto allowed = allowedByProject.find(mainFile());
    m_distrustedOptions = optionsNeedingConsent(m_project);
    std::erase_if(m_distrustedOptions, [&](const std::string& each) {
        return isAmong(each, trusted) || (allowed != allowedByProject.end() && isAmong(each, allowed->second));
    });
}

std::vector<std::string> Workspace::trustedOptions() const {
    std::vector<std::string> options = optionsNeedingConsent(m_project);
    std::erase_if(options, [this](const std::string& each) { return isAmong(each, m_distrustedOptions); });
    return options;
}

void Workspace::rememberTrust() {
    const std::vector<std::string> trusted = trustedOptions();
    if (m_projectFile && !trusted.empty())
        m_settings.update([&](Settings& settings) { settings.allowedOptions[mainFile()] = trusted; });
}

void Workspace::writeProject(TrackedFile file) {
    Project moved = m_project;
    moved.program.isChosen = moved.program.isChosen || runsProgram();
    relocate(moved, file.path().parent_path());
    file.write(keepingComments(formatProject(moved, file.path()), m_projectFile ? m_projectFile->bytes() : ""));
    const bool haveLaunchesChanged = moved.launches != m_project.launches;
    m_project = std::move(moved);
    m_prefersProgram = false;
    m_projectFile = std::move(file);
    m_savedProject = m_project;
    m_projectConflict = DiskState::Unchanged;
    m_projectProblem.clear();
    rememberTrust();
    if (haveLaunchesChanged)
        Q_EMIT projectChanged();
    Q_EMIT stateChanged();
}

void Workspace::followProjectFile() {
    try {
        reloadProject();
    } catch (const Error& failure) {
        m_projectProblem = failure.what();
        Q_EMIT stateChanged();
    }
}

bool Workspace::sourceHasMain() const {
    return isOpen() && !isBinary() && hasWord(source().text(), "main") && definesMain(source().text());
}

void Workspace::announceSubject() {
    if (const std::pair now(hasMain(), runsProgram()); std::exchange(m_announcedSubject, now) != now)
        Q_EMIT subjectChanged();
}

/// Without links, so that trust does not follow one that is pointed elsewhere.
fs::path Workspace::realFolder() const {
    std::error_code error;
    const fs::path folder = fs::canonical(mainFile().parent_path(), error);
    return error ? mainFile().parent_path() : folder;
}

void Workspace::reportProjectConflict(DiskState state) {
    m_savedProject.reset();
    m_projectConflict = state;
    m_projectProblem.clear();
    Q_EMIT stateChanged();
}

} // namespace kp::ui
