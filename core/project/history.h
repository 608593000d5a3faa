#pragma once

#include "core/project/database.h"
#include "core/project/run_record.h"

namespace kp {

inline constexpr int historyFormatVersion = 3;

/// Something that was costly to find out, and may be forgotten.
struct Memo {
    std::string key;
    Bytes body;
};

/// Earlier runs, in an SQLite file that several processes may share; docs/internals/formats.md has its tables.
/// One thread uses it at a time. Failures throw Error.
class History {
public:
    /// A damaged file is set aside under another name, and a new one begun. One of a later format is refused.
    explicit History(fs::path file);

    /// Gives the run's id. It drops the oldest unpinned runs beyond the limits, and a live run takes the place of one
    /// that came just before it.
    std::int64_t add(const RunRecord& record, const RunInputs& inputs, ByteView build = {});
    /// The latest first; of every source where `source` is empty.
    std::vector<RunRecord> list(const fs::path& source = {});
    RunRecord find(std::int64_t id);
    RunInputs inputsOf(std::int64_t id);
    /// What add() was given. The builds of older runs that are not pinned make room for newer ones.
    std::optional<Bytes> buildOf(std::int64_t id);
    /// The latest pinned run of this kernel, or else of the source.
    std::optional<RunRecord> findPinned(const fs::path& source, const std::string& kernel);
    void setPinned(std::int64_t id, bool isPinned);
    /// Does nothing where the run has gone meanwhile.
    void setPrediction(std::int64_t id, const RecordedPrediction& prediction);
    /// Removes the unpinned runs, of every source where `source` is empty, and gives their number.
    std::int64_t clear(const fs::path& source = {});

    std::optional<Bytes> recall(const std::string& key);
    void remember(std::span<const Memo> memos);

private:
    void open();
    void startAfresh();
    /// As a transaction, which is repeated on a new file where this one proves damaged.
    void write(const std::function<void()>& action);
    std::string storeText(const std::string& text);
    std::int64_t insert(const RunRecord& record, const RunInputs& inputs);
    void storeBuild(std::int64_t id, ByteView build);
    void storePrediction(std::int64_t id, const RecordedPrediction& prediction);
    void trim(const fs::path& source);
    void dropUnused();

    fs::path m_file;
    std::optional<Database> m_database;
};

} // namespace kp
