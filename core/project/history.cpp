#include "core/project/history.h"

#include "core/base/limits.h"
#include "core/base/log.h"
#include "core/base/private_folders.h"
#include "core/base/sha256.h"
#include "core/base/units.h"
#include "core/project/project_file.h"

namespace kp {

namespace {

/// Each takes a file from one format to the next.
constexpr std::array<const char*, historyFormatVersion> upgrades{R"(
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, source TEXT NOT NULL, kernel TEXT NOT NULL,
    device TEXT NOT NULL, shape TEXT NOT NULL, build TEXT NOT NULL, registers INTEGER NOT NULL,
    shared_bytes INTEGER NOT NULL, local_bytes INTEGER NOT NULL, spill_store_bytes INTEGER NOT NULL,
    spill_load_bytes INTEGER NOT NULL, verdict TEXT NOT NULL, note TEXT NOT NULL, median_us REAL, p25_us REAL,
    p75_us REAL, live INTEGER NOT NULL, pinned INTEGER NOT NULL, folder TEXT NOT NULL, settings TEXT NOT NULL);
CREATE INDEX runs_by_source ON runs (source, id);
CREATE INDEX runs_by_settings ON runs (settings);
CREATE TABLE files (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, path TEXT NOT NULL, hash TEXT NOT NULL);
CREATE INDEX files_by_run ON files (run);
CREATE INDEX files_by_hash ON files (hash);
CREATE TABLE texts (hash TEXT PRIMARY KEY, bytes INTEGER NOT NULL, text TEXT NOT NULL);
CREATE TABLE memos (key TEXT PRIMARY KEY, body BLOB NOT NULL);
)",
                                                                 R"(
CREATE TABLE probes (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, path TEXT NOT NULL);
CREATE INDEX probes_by_run ON probes (run);
CREATE TABLE builds (hash TEXT PRIMARY KEY, bytes INTEGER NOT NULL, body BLOB NOT NULL);
CREATE TABLE run_builds (run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, hash TEXT NOT NULL);
)",
                                                                 R"(
CREATE TABLE predictions (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE, gpu TEXT NOT NULL, sizes TEXT NOT NULL,
    time_us REAL NOT NULL, trusted INTEGER NOT NULL);
)"};

std::string selectRuns(std::string_view condition) {
    return fmt::format("SELECT id, time, source, kernel, device, shape, build, registers, shared_bytes, local_bytes, "
                       "spill_store_bytes, spill_load_bytes, verdict, note, median_us, p25_us, p75_us, live, pinned, "
                       "gpu, sizes, time_us, trusted FROM runs LEFT JOIN predictions ON run = id WHERE {}",
                       condition);
}

RunRecord recordIn(const Query& row) {
    const auto count = [&](int column) { return static_cast<std::uint32_t>(row.integer(column)); };
    const std::optional<double> median = row.real(14);
    const std::optional<double> predicted = row.real(21);
    return {
        row.integer(0),
        row.integer(1),
        row.text(2),
        row.text(3),
        row.text(4),
        row.text(5),
        row.text(6),
        {count(7), count(8), count(9), count(10), count(11)},
        enumNamed<RunVerdict>(row.text(12)).value_or(RunVerdict::Unchecked),
        row.text(13),
        median ? std::optional<RecordedTime>({*median, row.real(15).value_or(*median), row.real(16).value_or(*median)})
               : std::nullopt,
        row.integer(17) != 0,
        row.integer(18) != 0,
        predicted ? std::optional<RecordedPrediction>({row.text(19), row.text(20), *predicted, row.integer(22) != 0})
                  : std::nullopt};
}

/// The settings are kept as the text of a project file that would lie in the project's folder.
fs::path settingsFileIn(const fs::path& folder) {
    return folder / "history.kpad";
}

std::optional<Bytes> bytesIn(Query row) {
    if (!row.next())
        return std::nullopt;
    const std::string body = row.text(0);
    return Bytes(body.begin(), body.end());
}

Error noSuchRun(std::int64_t id) {
    return badInput("The history has no run {}.", id);
}

} // namespace

History::History(fs::path file) : m_file(std::move(file)) {
    createPrivateFolder(m_file.parent_path());
    try {
        open();
    } catch (const DamagedDatabase&) {
        startAfresh();
    }
}

void History::open() {
    // A write-ahead log would be quicker, but does not work in a home folder on the network.
    m_database.emplace(m_file).runScript(
        "PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST");
    makePrivate(m_file); // Its journal takes after it.
    const auto version = [&] { return m_database->integer("PRAGMA user_version"); };
    if (version() < historyFormatVersion) {
        m_database->inTransaction([&] {
            // Another process may have been quicker.
            for (std::int64_t reached = std::max<std::int64_t>(version(), 0); reached < historyFormatVersion; ++reached)
                m_database->runScript(
                    fmt::format("{} PRAGMA user_version = {}", upgrades.at(reached), reached + 1).c_str());
        });
    }
    if (version() > historyFormatVersion)
        throw badInput("{} has format {}, which needs a later Kernelpad.", m_file.string(), version());
}

void History::startAfresh() {
    m_database.reset();
    fs::path aside = m_file.string() + ".damaged";
    std::error_code error;
    for (int number = 2; fs::exists(aside, error); ++number)
        aside = fmt::format("{}.damaged-{}", m_file.string(), number);
    fs::rename(m_file, aside, error);
    log::warning("The history was damaged, and is now {}", aside.string());
    open();
}

void History::write(const std::function<void()>& action) {
    try {
        m_database->inTransaction(action);
    } catch (const DamagedDatabase&) {
        startAfresh();
        m_database->inTransaction(action);
    }
}

std::int64_t History::add(const RunRecord& record, const RunInputs& inputs, ByteView build) {
    constexpr std::int64_t typingSeconds = 20;
    std::int64_t id = 0;
    write([&] {
        std::int64_t dropped = 0;
        if (record.isLive) {
            dropped = m_database->run(
                "DELETE FROM runs WHERE id = (SELECT max(id) FROM runs WHERE source = ?) AND live AND NOT pinned "
                "AND kernel = ? AND time > ?",
                record.sourcePath.native(), record.kernel, record.time - typingSeconds);
        }
        id = insert(record, inputs);
        if (!build.empty())
            storeBuild(id, build);
        if (record.prediction)
            storePrediction(id, *record.prediction);
        if (dropped > 0)
            dropUnused();
        trim(record.sourcePath);
    });
    return id;
}

std::int64_t History::insert(const RunRecord& record, const RunInputs& inputs) {
    const auto time = [&](double RecordedTime::*member) {
        return record.timing ? std::optional((*record.timing).*member) : std::nullopt;
    };
    const auto whole = [](auto value) { return static_cast<std::int64_t>(value); };
    const KernelResources& resources = record.resources;
    const fs::path& folder = inputs.project.folder;
    m_database->run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    record.time, record.sourcePath.native(), record.kernel, record.device, record.shape, record.buildId,
                    whole(resources.registers), whole(resources.sharedBytes), whole(resources.localBytes),
                    whole(resources.spillStoreBytes), whole(resources.spillLoadBytes), nameOf(record.verdict),
                    record.note, time(&RecordedTime::medianUs), time(&RecordedTime::lowerQuartileUs),
                    time(&RecordedTime::upperQuartileUs), whole(record.isLive), whole(record.isPinned), folder.native(),
                    storeText(formatProject(inputs.project, settingsFileIn(folder))));
    const std::int64_t id = m_database->integer("SELECT last_insert_rowid()");
    for (const UnsavedFile& file : inputs.files)
        m_database->run("INSERT INTO files VALUES (?, ?, ?)", id, file.path.native(), storeText(file.text));
    for (const fs::path& file : inputs.probedFiles)
        m_database->run("INSERT INTO probes VALUES (?, ?)", id, file.native());
    return id;
}

void History::storeBuild(std::int64_t id, ByteView build) {
    const std::string hash = sha256Hex(asText(build));
    m_database->run("INSERT INTO run_builds VALUES (?, ?)", id, hash);
    if (m_database->run("INSERT OR IGNORE INTO builds VALUES (?, ?, ?)", hash, std::int64_t{std::ssize(build)},
                        build) == 0)
        return;
    while (m_database->integer("SELECT sum(bytes) FROM builds") > limits::historyBuildBytes &&
           m_database->run("DELETE FROM run_builds WHERE run IN (SELECT run FROM run_builds JOIN runs ON id = run "
                           "WHERE NOT pinned AND id < ? ORDER BY id LIMIT 8)",
                           id) > 0)
        dropUnused();
}

void History::setPrediction(std::int64_t id, const RecordedPrediction& prediction) {
    write([&] { storePrediction(id, prediction); });
}

void History::storePrediction(std::int64_t id, const RecordedPrediction& prediction) {
    m_database->run("INSERT OR REPLACE INTO predictions SELECT id, ?, ?, ?, ? FROM runs WHERE id = ?", prediction.gpu,
                    prediction.sizes, std::optional(prediction.timeUs), std::int64_t{prediction.isTrusted ? 1 : 0}, id);
}

std::string History::storeText(const std::string& text) {
    std::string hash = sha256Hex(text);
    m_database->run("INSERT OR IGNORE INTO texts VALUES (?, ?, ?)", hash, std::int64_t{std::ssize(text)}, text);
    return hash;
}

void History::trim(const fs::path& source) {
    const std::int64_t dropped =
        m_database->run("DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE source = ? AND NOT pinned ORDER BY id "
                        "DESC LIMIT -1 OFFSET ?)",
                        source.native(), limits::historyRunsPerSource) +
        m_database->run(
            "DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE NOT pinned ORDER BY id DESC LIMIT -1 OFFSET ?)",
            limits::historyRuns);
    if (dropped > 0)
        dropUnused();
    while (m_database->integer("SELECT sum(bytes) FROM texts") > limits::historyTextBytes &&
           m_database->run("DELETE FROM runs WHERE id IN (SELECT id FROM runs WHERE NOT pinned AND id < (SELECT "
                           "max(id) FROM runs) ORDER BY id LIMIT 8)") > 0)
        dropUnused();
}

void History::dropUnused() {
    m_database->run(
        "DELETE FROM texts WHERE hash NOT IN (SELECT hash FROM files) AND hash NOT IN (SELECT settings FROM runs)");
    m_database->run("DELETE FROM builds WHERE hash NOT IN (SELECT hash FROM run_builds)");
}

std::vector<RunRecord> History::list(const fs::path& source) {
    std::vector<RunRecord> records;
    for (Query row = m_database->query(selectRuns("?1 = '' OR source = ?1 ORDER BY id DESC"), source.native());
         row.next();)
        records.push_back(recordIn(row));
    return records;
}

RunRecord History::find(std::int64_t id) {
    Query row = m_database->query(selectRuns("id = ?"), id);
    if (!row.next())
        throw noSuchRun(id);
    return recordIn(row);
}

RunInputs History::inputsOf(std::int64_t id) {
    Query settings = m_database->query("SELECT folder, text FROM runs JOIN texts ON hash = settings WHERE id = ?", id);
    if (!settings.next())
        throw noSuchRun(id);
    RunInputs inputs{parseProject(settings.text(1), settingsFileIn(settings.text(0)))};
    for (Query file = m_database->query(
             "SELECT path, text FROM files JOIN texts USING (hash) WHERE run = ? ORDER BY files.rowid", id);
         file.next();)
        inputs.files.push_back({file.text(0), file.text(1)});
    for (Query probe = m_database->query("SELECT path FROM probes WHERE run = ?", id); probe.next();)
        inputs.probedFiles.emplace_back(probe.text(0));
    return inputs;
}

std::optional<Bytes> History::buildOf(std::int64_t id) {
    return bytesIn(m_database->query("SELECT body FROM run_builds JOIN builds USING (hash) WHERE run = ?", id));
}

std::optional<RunRecord> History::findPinned(const fs::path& source, const std::string& kernel) {
    Query row = m_database->query(selectRuns("source = ? AND pinned ORDER BY kernel = ? DESC, id DESC"),
                                  source.native(), kernel);
    return row.next() ? std::optional(recordIn(row)) : std::nullopt;
}

void History::setPinned(std::int64_t id, bool isPinned) {
    if (m_database->run("UPDATE runs SET pinned = ? WHERE id = ?", std::int64_t{isPinned ? 1 : 0}, id) == 0)
        throw noSuchRun(id);
}

std::int64_t History::clear(const fs::path& source) {
    std::int64_t removed = 0;
    write([&] {
        removed = m_database->run("DELETE FROM runs WHERE (?1 = '' OR source = ?1) AND NOT pinned", source.native());
        dropUnused();
        if (source.empty())
            m_database->run("DELETE FROM memos");
    });
    m_database->run("VACUUM");
    return removed;
}

std::optional<Bytes> History::recall(const std::string& key) {
    return bytesIn(m_database->query("SELECT body FROM memos WHERE key = ?", key));
}

void History::remember(std::span<const Memo> memos) {
    write([&] {
        for (const Memo& memo : memos)
            m_database->run("REPLACE INTO memos VALUES (?, ?)", memo.key, ByteView(memo.body));
        m_database->run("DELETE FROM memos WHERE rowid <= (SELECT max(rowid) FROM memos) - ?", limits::historyTrials);
    });
}

} // namespace kp
