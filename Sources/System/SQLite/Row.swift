import CSQLite

/// What is bound to a `?`. Nil is NULL.
package enum Value {
  case integer(Int?)
  case real(Double?)
  case text(String?)
}

/// One row of a result. Columns count from 0, and NULL is nil.
package struct Row {
  let sqlite: UnsafePointer<SQLiteLibrary>
  let statement: OpaquePointer?

  package func integer(_ column: Int32) -> Int? {
    isNull(column) ? nil : Int(sqlite.pointee.column_int64(statement, column))
  }

  package func real(_ column: Int32) -> Double? {
    isNull(column) ? nil : sqlite.pointee.column_double(statement, column)
  }

  package func text(_ column: Int32) -> String? {
    guard let start = sqlite.pointee.column_text(statement, column) else { return nil }
    let count = Int(sqlite.pointee.column_bytes(statement, column))
    return String(decoding: UnsafeBufferPointer(start: start, count: count), as: UTF8.self)
  }

  package var values: [Value] {
    (0..<sqlite.pointee.column_count(statement)).map { column in
      switch sqlite.pointee.column_type(statement, column) {
      case SQLITE_INTEGER: .integer(integer(column))
      case SQLITE_FLOAT: .real(real(column))
      default: .text(text(column))
      }
    }
  }

  private func isNull(_ column: Int32) -> Bool {
    sqlite.pointee.column_type(statement, column) == SQLITE_NULL
  }
}
