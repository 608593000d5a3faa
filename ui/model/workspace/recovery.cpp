#include "ui/model/workspace/recovery.h"

#include "ui/kit/qt_text.h"
#include "ui/model/workspace/workspace.h"

#include <QUuid>

namespace kp::ui {
namespace {

constexpr std::chrono::milliseconds longestUnprotected{700};

void removeQuietly(const fs::path& file) {
    std::error_code ignored;
    fs::remove(file, ignored);
}

} // namespace

Recovery::Claim::Claim(fs::path snapshotFile) : file(std::move(snapshotFile)), lock(pathText(file) + ".lock") {
    lock.setStaleLockTime(0); // A lock then lasts as long as its process, however old it gets.
}

Recovery::Recovery(Workspace& workspace, fs::path folder)
    : m_workspace(workspace), m_folder(std::move(folder)),
      m_own(std::make_shared<Claim>(m_folder / toPath(QUuid::createUuid().toString(QUuid::Id128) + ".json"))),
      m_queue(std::in_place) {
    m_delay.setSingleShot(true);
    m_delay.setInterval(longestUnprotected);
    const auto schedule = [this] {
        if (!m_delay.isActive()) // Restarting it would put the copy off for as long as the user types.
            m_delay.start();
    };
    connect(&workspace, &Workspace::textEdited, this, schedule);
    connect(&workspace, &Workspace::stateChanged, this, schedule);
    connect(&m_delay, &QTimer::timeout, this, [this] { store(); });
}

void Recovery::seekLostWork() {
    if (!m_queue)
        return;
    m_queue->post(
        {}, [folder = m_folder, own = m_own->file] { return claimNewest(folder, own); },
        [this](const std::optional<LostWork>& work) {
            if (!work)
                return;
            m_lost = work->claim;
            Q_EMIT found(work->snapshot);
        });
}

void Recovery::dropLostWork() {
    store(std::exchange(m_lost, nullptr));
}

void Recovery::finish() {
    m_queue.reset();
    removeQuietly(m_own->file);
    m_own->lock.unlock();
}

std::optional<Recovery::LostWork> Recovery::claimNewest(const fs::path& folder, const fs::path& ownFile) {
    std::multimap<std::int64_t, fs::path, std::greater<>> newestFirst;
    for (const fs::directory_entry& entry : listFolder(folder)) {
        const auto status = entry.path().extension() == ".json" ? regularFileStatus(entry) : std::nullopt;
        if (status && entry.path() != ownFile)
            newestFirst.emplace(status->modifiedAt, entry.path());
    }
    for (const auto& [time, file] : newestFirst) {
        auto claim = std::make_shared<Claim>(file);
        if (auto snapshot = claim->lock.tryLock() ? readSnapshot(file) : std::nullopt)
            return LostWork{std::move(claim), std::move(*snapshot)};
    }
    return std::nullopt;
}

void Recovery::store(const std::shared_ptr<Claim>& superseded) {
    if (!m_queue)
        return;
    auto work = [own = m_own, superseded,
                 snapshot = m_workspace.isModified() ? std::optional(m_workspace.snapshot()) : std::nullopt] {
        if (snapshot) {
            std::error_code ignored;
            if (fs::create_directories(own->file.parent_path(), ignored))
                fs::permissions(own->file.parent_path(), fs::perms::owner_all, ignored);
            if (!own->lock.isLocked())
                own->lock.tryLock();
            writeSnapshot(*snapshot, own->file);
        } else {
            removeQuietly(own->file);
            own->lock.unlock();
        }
        if (superseded)
            removeQuietly(superseded->file);
    };
    m_queue->post(
        {}, std::move(work), [this] { m_hasFailed = false; },
        [this](const Error& failure) {
            if (!std::exchange(m_hasFailed, true))
                Q_EMIT failed(tr("Unsaved work would not survive a crash. %1").arg(failure.what()));
        });
}

} // namespace kp::ui
