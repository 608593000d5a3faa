#include "ui/editor/name_index.h"

#include "core/base/limits.h"
#include "core/source/language/builtins.h"
#include "ui/kit/code/source_editor.h"
#include "ui/model/workspace/workspace.h"

#include <set>

namespace kp::ui {
namespace {

using Sci = QsciScintillaBase;

std::string fileOf(const Document& document) {
    return document.path().lexically_normal();
}

/// What must come before the text at this line's start, for it to be read as the highlighter has read it.
std::string_view openingBefore(const CodeView& editor, long start) {
    if (start == 0 || start > editor.send(Sci::SCI_GETENDSTYLED))
        return {};
    switch (editor.send(Sci::SCI_GETSTYLEAT, start - 1)) {
    case QsciLexerCPP::Comment:
    case QsciLexerCPP::CommentDoc:
    case QsciLexerCPP::PreProcessorComment:
        return "/* ";
    case QsciLexerCPP::RawString:
        return "R\"(";
    default:
        return {};
    }
}

} // namespace

/// One pass over the files, on the index's thread.
class NameIndex::Scan {
public:
    Scan(std::vector<Entry> former, IncludePath includePath)
        : m_former(std::move(former)), m_includePath(std::move(includePath)) {}

    std::vector<Entry> read(const std::vector<UnsavedFile>& open, const std::stop_token& stop) {
        constexpr std::size_t mostFiles = 200;
        for (const UnsavedFile& each : open) {
            m_seen.insert(each.path);
            add(each.path, each.text);
        }
        for (std::size_t next = 0; next < m_entries.size() && !stop.stop_requested(); ++next) {
            const Entry entry = m_entries[next];
            for (const HeaderName& include : entry.names->includes) {
                if (!entry.isInToolkit && m_entries.size() < mostFiles)
                    follow(include, entry.names->file);
            }
        }
        return std::move(m_entries);
    }

private:
    void add(const fs::path& path, std::string_view text) {
        const std::string& file = path.native();
        const std::size_t hash = std::hash<std::string_view>()(text);
        const auto same = std::find_if(m_former.begin(), m_former.end(), [&](const Entry& each) {
            return each.textHash == hash && each.names->file == file;
        });
        m_entries.push_back({hash, m_includePath.isInToolkit(path),
                             same != m_former.end()
                                 ? same->names
                                 : std::make_shared<language::FileNames>(language::namesIn(text, file))});
    }

    void follow(const HeaderName& include, const fs::path& includer) {
        const std::optional<fs::path> path = m_includePath.find(include, includer);
        if (!path || m_includePath.isInToolkit(*path) || !m_seen.insert(path->lexically_normal()).second)
            return;
        try {
            add(path->lexically_normal(), readTextFile(*path, limits::sourceBytes).text);
        } catch (const Error&) { // NOLINT(bugprone-empty-catch): the compiler reports it, on its line.
        }
    }

    std::vector<Entry> m_former;
    IncludePath m_includePath;
    std::set<fs::path> m_seen;
    std::vector<Entry> m_entries;
};

NameIndex::NameIndex(Workspace& workspace, QObject* parent) : QObject(parent), m_workspace(workspace) {
    m_pause.setSingleShot(true);
    m_pause.setInterval(150);
    connect(&m_pause, &QTimer::timeout, this, &NameIndex::read);
    for (const auto signal : {&Workspace::textEdited, &Workspace::projectChanged, &Workspace::stateChanged})
        connect(&workspace, signal, this, &NameIndex::outdate);
    connect(&workspace, &Workspace::documentAdded, this, &NameIndex::outdate);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_entries.clear();
        m_waiting = {};
        m_finding.cancel();
        Q_EMIT changed();
    });
}

void NameIndex::setToolkitFolders(std::vector<fs::path> folders) {
    m_toolkitFolders = std::move(folders);
}

IncludePath NameIndex::includePath() const {
    const Project& project = m_workspace.project();
    IncludePath path{project.build.includeFolders, m_toolkitFolders};
    for (const std::string& folder : valuesOfOption(project.build, 'I', "include-path")) {
        if (!folder.empty())
            path.ownFolders.push_back(project.folder / folder);
    }
    return path;
}

language::KnownFiles NameIndex::filesFor(const Document& document) const {
    const std::string own = fileOf(document);
    language::KnownFiles files;
    for (const Entry& entry : m_entries) {
        if (entry.names->file == own)
            files.insert(files.begin(), entry.names);
        else if (!entry.isInToolkit)
            files.push_back(entry.names);
    }
    return files;
}

std::shared_ptr<const language::FileNames> NameIndex::namesOf(const Document& document) const {
    const language::KnownFiles files = filesFor(document);
    return !files.empty() && files.front()->file == fileOf(document) ? files.front() : nullptr;
}

language::Lookup NameIndex::lookupAt(const Document& document, long position) const {
    constexpr long mostBytes = 48L << 10;
    const SourceEditor& editor = *document.editor();
    const long line = position > mostBytes ? editor.send(Sci::SCI_LINEFROMPOSITION, position - mostBytes) + 1 : 0;
    const long start = editor.send(Sci::SCI_POSITIONFROMLINE, line);
    if (document.isBinary() || start < 0 || start > position || position - start > mostBytes)
        return {{}, {}};
    std::string text = editor.textBetween(start, position).insert(0, openingBefore(editor, start));
    return {language::contextAfter(std::move(text), fileOf(document), static_cast<int>(line) + 1), filesFor(document)};
}

void NameIndex::whenCurrent(std::function<void()> act) {
    if (m_isCurrent)
        return act();
    m_waiting = std::move(act);
    if (m_pause.isActive())
        read();
}

void NameIndex::find(const HeaderName& include, const fs::path& includer,
                     std::function<void(std::optional<fs::path>)> done) {
    m_queue.post(
        m_finding.renew(), [=, path = includePath()] { return path.find(include, includer); }, std::move(done));
}

void NameIndex::outdate() {
    m_isCurrent = false;
    m_reading.cancel();
    m_pause.start();
}

void NameIndex::read() {
    m_pause.stop();
    std::vector<UnsavedFile> open;
    for (const auto& document : m_workspace.documents()) {
        if (!document->isBinary())
            open.push_back({document->path().lexically_normal(), std::string(document->text())});
    }
    const std::stop_token request = m_reading.renew();
    m_queue.post(
        request,
        [scan = Scan(m_entries, includePath()), open = std::move(open), request]() mutable {
            language::builtins(); // So that the first completion does not have to make them.
            return scan.read(open, request);
        },
        [this](std::vector<Entry> entries) {
            m_entries = std::move(entries);
            m_isCurrent = true;
            Q_EMIT changed();
            if (const std::function<void()> act = std::exchange(m_waiting, {}))
                act();
        });
}

} // namespace kp::ui
