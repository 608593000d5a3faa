#include "ui/cache/cache_library.h"

#include "core/base/units.h"
#include "ui/model/workspace/settings.h"

#include <algorithm>

#include <QThreadPool>
#include <malloc.h>

namespace kp::ui {
namespace {

constexpr int pollMilliseconds = 1000;
constexpr double shortestPauseMilliseconds = 300;
constexpr std::size_t mostNotices = 20;

/// Freeing 200,000 items takes long enough to stall the window, so the last owner leaves it to another thread.
std::shared_ptr<const CacheSnapshot> shareLarge(CacheSnapshot snapshot) {
    return {new CacheSnapshot(std::move(snapshot)), [](const CacheSnapshot* large) {
                if (QThreadPool* pool = QThreadPool::globalInstance())
                    pool->start([large] { delete large; });
                else
                    delete large;
            }};
}

/// What the user says of a folder goes before what its place suggests.
std::vector<CacheRoot> withAdded(std::vector<CacheRoot> roots, const std::vector<CacheRoot>& added) {
    for (const CacheRoot& root : added) {
        const auto same = std::ranges::find(roots, root.folder, &CacheRoot::folder);
        if (same == roots.end())
            roots.insert(roots.begin(), root);
        else if (root.tool)
            same->tool = root.tool;
    }
    return roots;
}

} // namespace

/// The part that lives on the library's thread.
class CacheLibrary::Reader {
public:
    explicit Reader(CacheLibrary& library) : m_library(library) {}

    CacheStatus read(Depth depth, const std::vector<CacheRoot>& addedRoots, const std::stop_token& stop) {
        const fs::path& ownRoot = m_library.ownRoot();
        std::vector<CacheRoot> roots = withAdded(findCacheRoots(ownRoot), addedRoots);
        if (depth == Depth::All || roots != m_status.roots) {
            m_status = {.roots = roots};
            m_scanner.emplace(std::move(roots));
            m_builder.beginRecount();
            m_isUnfinished = true;
        }
        m_status.usage = readUsage(ownRoot);
        m_status.budget = readBudget(ownRoot);
        if (m_isUnfinished)
            QMetaObject::invokeMethod(&m_library, [&library = m_library, caches = m_status] {
                library.m_status = caches;
                Q_EMIT library.statusChanged();
            });
        if (m_isUnfinished || depth == Depth::Changes || m_scanner->mayHaveChanged())
            scan(stop);
        return m_status;
    }

private:
    void scan(const std::stop_token& stop) {
        m_isUnfinished = true;
        m_scanner->scan([this](ScanChanges changes) { note(std::move(changes)); }, stop);
        m_isUnfinished = false;
        m_builder.endRecount();
        publish();
    }

    void note(ScanChanges changes) {
        for (std::string& notice : changes.notices) {
            if (m_status.notices.size() < mostNotices && std::ranges::count(m_status.notices, notice) == 0)
                m_status.notices.push_back(std::move(notice));
        }
        m_builder.apply(std::move(changes));
        if (!m_sincePublished || m_sincePublished->milliseconds() > m_pauseMilliseconds)
            publish();
    }

    void publish() {
        if (!m_builder.hasNews())
            return;
        const Stopwatch watch;
        QMetaObject::invokeMethod(
            &m_library, [&library = m_library, snapshot = shareLarge(m_builder.take())] { library.adopt(snapshot); });
        // Snapshots grow dearer as the scan goes on, and must not slow it much.
        m_pauseMilliseconds = std::max(shortestPauseMilliseconds, 20 * watch.milliseconds());
        m_sincePublished.emplace();
    }

    CacheLibrary& m_library;
    CacheStatus m_status;
    std::optional<CacheScanner> m_scanner;
    SnapshotBuilder m_builder;
    std::optional<Stopwatch> m_sincePublished;
    double m_pauseMilliseconds = 0;
    bool m_isUnfinished = false;
};

CacheLibrary::CacheLibrary(fs::path ownRoot, SettingsStore& settings)
    : m_ownRoot(std::move(ownRoot)), m_addedRoots(settings.values().cacheFolders),
      m_reader(std::make_unique<Reader>(*this)) {
#ifdef M_MMAP_THRESHOLD
    // Left to itself glibc raises this, and then keeps the large arrays that each thread has freed.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
#endif
    m_poll.setInterval(pollMilliseconds);
    connect(&m_poll, &QTimer::timeout, this, [this] {
        if (m_reads == 0)
            read(Depth::IfChanged);
    });
    connect(&settings, &SettingsStore::changed, this, [this, &settings] {
        if (std::exchange(m_addedRoots, settings.values().cacheFolders) != m_addedRoots)
            readAll();
    });
}

CacheLibrary::~CacheLibrary() = default;

void CacheLibrary::setWatching(bool isWatching) {
    if (!isWatching)
        return m_poll.stop();
    if (m_poll.isActive())
        return;
    m_poll.start();
    m_hasRead ? refresh() : readAll();
}

void CacheLibrary::refresh() {
    read(Depth::Changes);
}

void CacheLibrary::readAll() {
    m_reading.renew();
    m_hasRead = true;
    m_reads = 0;
    m_isReadingAll = true;
    read(Depth::All);
    Q_EMIT statusChanged();
}

void CacheLibrary::alter(std::function<void(const std::stop_token& closing)> change) {
    m_queue.post(
        {}, [change = std::move(change), closing = m_altering.token()] { change(closing); }, [] {},
        [this](const Error& failure) { Q_EMIT failed(failure.what()); });
    refresh();
}

void CacheLibrary::read(Depth depth) {
    const auto finish = [this, depth] {
        --m_reads;
        m_isReadingAll = m_isReadingAll && depth != Depth::All;
        Q_EMIT statusChanged();
    };
    ++m_reads;
    const std::stop_token request = m_reading.token();
    m_queue.post(
        request, [this, depth, added = m_addedRoots, request] { return m_reader->read(depth, added, request); },
        [this, finish](CacheStatus caches) {
            m_status = std::move(caches);
            finish();
        },
        [this, depth, finish](const Error& failure) {
            finish();
            if (depth != Depth::IfChanged)
                Q_EMIT failed(failure.what());
        });
}

void CacheLibrary::adopt(std::shared_ptr<const CacheSnapshot> snapshot) {
    m_snapshot = std::move(snapshot);
    Q_EMIT snapshotChanged();
}

} // namespace kp::ui
