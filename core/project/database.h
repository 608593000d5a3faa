#pragma once

#include "core/base/bytes.h"
#include "core/base/error.h"

#include <filesystem>
#include <memory>
#include <optional>

struct sqlite3;
struct sqlite3_stmt;

namespace kp {

/// The file is no database, or a broken one.
class DamagedDatabase : public Error {
public:
    using Error::Error;
};

/// A statement with its values bound. A column that holds something else reads as 0 or as empty.
class Query {
public:
    /// False once there are no more rows.
    bool next();
    std::int64_t integer(int column) const;
    std::optional<double> real(int column) const;
    std::string text(int column) const;

private:
    friend class Database;
    struct Finalize {
        void operator()(sqlite3_stmt* statement) const;
    };

    Query(sqlite3& database, std::string_view sql);
    void bind(int place, std::int64_t value);
    void bind(int place, std::optional<double> value);
    void bind(int place, std::string_view value);
    void bind(int place, ByteView value);

    sqlite3* m_database;
    std::unique_ptr<sqlite3_stmt, Finalize> m_statement;
};

/// An SQLite file, for one thread at a time. It waits a few seconds for other processes. Failures throw Error.
class Database {
public:
    explicit Database(const std::filesystem::path& file);

    /// Each value goes to the next `?`, so that none is ever read as SQL.
    template <typename... Values>
    Query query(std::string_view sql, const Values&... values) {
        Query made(*m_handle, sql);
        [[maybe_unused]] int place = 0;
        (made.bind(++place, values), ...);
        return made;
    }
    /// Gives the number of rows that changed.
    template <typename... Values>
    std::int64_t run(std::string_view sql, const Values&... values) {
        query(sql, values...).next();
        return changes();
    }
    /// The first column of the first row, or 0.
    template <typename... Values>
    std::int64_t integer(std::string_view sql, const Values&... values) {
        Query row = query(sql, values...);
        return row.next() ? row.integer(0) : 0;
    }
    void runScript(const char* sql);

    /// All that `action` writes takes effect, or none of it.
    template <typename Action>
    void inTransaction(const Action& action) {
        run("BEGIN IMMEDIATE");
        try {
            action();
            run("COMMIT");
        } catch (...) {
            rollBack();
            throw;
        }
    }

private:
    struct Close {
        void operator()(sqlite3* handle) const;
    };

    std::int64_t changes() const;
    void rollBack();

    std::unique_ptr<sqlite3, Close> m_handle;
};

} // namespace kp
