#include "core/project/database.h"

#include <sqlite3.h>

namespace kp {

namespace {

void check(sqlite3* database, int status) {
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return;
    const char* file = database != nullptr ? sqlite3_db_filename(database, "main") : nullptr;
    const std::string message =
        fmt::format("{}: {}.", file != nullptr ? file : "The database", sqlite3_errmsg(database));
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
        throw DamagedDatabase(ErrorKind::System, message);
    throw Error(ErrorKind::System, message);
}

/// SQLite takes a null pointer for NULL, which an empty text is not.
const char* startOf(std::string_view text) {
    return text.empty() ? "" : text.data();
}

const sqlite3_destructor_type copiesValue = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)

} // namespace

void Query::Finalize::operator()(sqlite3_stmt* statement) const {
    sqlite3_finalize(statement);
}

Query::Query(sqlite3& database, std::string_view sql) : m_database(&database) {
    sqlite3_stmt* statement = nullptr;
    check(m_database, sqlite3_prepare_v2(m_database, sql.data(), static_cast<int>(sql.size()), &statement, nullptr));
    m_statement.reset(statement);
}

void Query::bind(int place, std::int64_t value) {
    check(m_database, sqlite3_bind_int64(m_statement.get(), place, value));
}

void Query::bind(int place, std::optional<double> value) {
    if (value)
        check(m_database, sqlite3_bind_double(m_statement.get(), place, *value));
}

void Query::bind(int place, std::string_view value) {
    check(m_database,
          sqlite3_bind_text64(m_statement.get(), place, startOf(value), value.size(), copiesValue, SQLITE_UTF8));
}

void Query::bind(int place, ByteView value) {
    check(m_database, sqlite3_bind_blob64(m_statement.get(), place, startOf(asText(value)), value.size(), copiesValue));
}

bool Query::next() {
    const int status = sqlite3_step(m_statement.get());
    check(m_database, status);
    return status == SQLITE_ROW;
}

std::int64_t Query::integer(int column) const {
    return sqlite3_column_int64(m_statement.get(), column);
}

std::optional<double> Query::real(int column) const {
    if (sqlite3_column_type(m_statement.get(), column) == SQLITE_NULL)
        return std::nullopt;
    return sqlite3_column_double(m_statement.get(), column);
}

std::string Query::text(int column) const {
    const auto* start = static_cast<const char*>(sqlite3_column_blob(m_statement.get(), column));
    return start == nullptr ? std::string() : std::string(start, sqlite3_column_bytes(m_statement.get(), column));
}

void Database::Close::operator()(sqlite3* handle) const {
    sqlite3_close_v2(handle);
}

Database::Database(const std::filesystem::path& file) {
    constexpr int patienceMilliseconds = 5000;
    sqlite3* handle = nullptr;
    const int status = sqlite3_open_v2(file.c_str(), &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    m_handle.reset(handle);
    if (status != SQLITE_OK)
        throw systemFailure("{}: {}.", file.string(), sqlite3_errstr(status));
    check(handle, sqlite3_busy_timeout(handle, patienceMilliseconds));
}

void Database::runScript(const char* sql) {
    check(m_handle.get(), sqlite3_exec(m_handle.get(), sql, nullptr, nullptr, nullptr));
}

std::int64_t Database::changes() const {
    return sqlite3_changes(m_handle.get());
}

void Database::rollBack() {
    // It fails only where the error has rolled back already.
    sqlite3_exec(m_handle.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

} // namespace kp
