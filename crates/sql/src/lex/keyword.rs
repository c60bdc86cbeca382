//! The words that the grammar looks for, and the classes that they fall in.

use std::sync::LazyLock;

use Keyword::*;
use rustc_hash::FxHashMap;

macro_rules! keywords {
    ($($word:ident)*) => {
        /// Spelled as in SQL, so that the grammar reads like it.
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Keyword {
            /// Any other token.
            NONE,
            $($word,)*
        }

        const KEYWORDS: &[(&str, Keyword)] = &[("", NONE), $((stringify!($word), $word),)*];
    };
}

keywords! {
    ABORT ABSENT ADD ADMIN AFTER AGAINST AGGREGATE ALGORITHM ALIAS ALL ALSO ALTER ANALYSE ANALYZE
    AND ANTI ANY APPEND APPLY APPROXIMATE ARRAY AS ASC ASOF ASSERT ASYMMETRIC ASYNC AT ATOMIC ATTACH
    AUDIT AUTO AWAIT BACKUP BASE64 BEFORE BEGIN BETWEEN BINARY BODY BOTH BRANCH BREAK BROWSE BT
    BUILD BULK BULK_ROWCOUNT BY CACHE CALL CANCEL CASCADE CASE CASESPECIFIC CAST CATALOG CATCH CDC
    CHANGE CHANGES CHARACTER CHARSET CHECK CHECKPOINT CHECKSUM CLEAR CLONE CLOSE CLUSTER CLUSTERING
    COLLATE COLLECT COLUMN COLUMNS COMMENT COMMIT COMPILE COMPOUND COMPUTE CONDITION CONFLICT
    CONNECT CONNECTION CONNECT_BY_ROOT CONSTANT CONSTRAINT CONSTRUCTOR CONTAINED CONTAINS CONTENT
    CONTINUE CONVERSATION CONVERT COPY CORRESPONDING CREATE CROSS CS CT CUBE CURRENT CURRENT_SCHEMA
    CURRENT_TIMESTAMP CURSOR CYCLE DATA DATABASE DATE DAY DAYS DBCC DEALLOCATE DECLARE DEFAULT
    DEFERRED DEFINE DEFINED DEFINER DEFINITION DEL DELAYED DELETE DENY DESC DESCRIBE DETACH
    DIAGNOSTIC DIALOG DICTIONARY DIMENSION DIRECTED DIRECTORY DISABLE DISCARD DISCONNECT DISK
    DISTINCT DISTINCTROW DISTRIBUTE DISTRIBUTED DIV DO DOCUMENT DROP DUMPFILE DUPLICATE DUPLICATES
    DYNAMIC EACH EDITIONABLE EDITIONING ELSE ELSEIF ELSIF EMIT EMPTY ENABLE ENCODING END ENGINE EQ
    ERROR ERRORS ESCAPE ET EVENT EVOLUTION EXCEPT EXCEPTION EXCHANGE EXCLUDE EXCLUSIVE EXEC EXECUTE
    EXISTS EXIT EXPLAIN EXPORT EXPRESSION EXTEND EXTERNAL FALSE FETCH FILES FILL FILTER FINAL FIRST
    FLASHBACK FLUSH FOR FORALL FORCE FORCESEEK FOREACH FOREIGN FORMAT FOUND FROM FSCK FULL FULLTEXT
    FUNCTION GE GET GLOB GLOBAL GO GOTO GRANT GRANTS GROUP GROUPING GROUPS GT HANDLER HASH HAVING
    HELP HIGH_PRIORITY HOLDLOCK HOUR HYBRID ICEBERG IDENTIFIER IDENTITY IF IGNORE ILIKE IMMEDIATE
    IMPORT IN INCLUDE INCREMENTAL INDENT INDEX INDEXED INET INFILE INFINITE INHERITS INNER INOUT
    INPATH INS INSENSITIVE INSERT INSTALL INSTEAD INT INTEGER INTERPOLATE INTERSECT INTERVAL INTO
    INVALIDATE IS ISNULL ISOLATION ISOPEN ITERATE JOIN JSON JSONB KEEP KEY KEYS KILL LABEL LAMBDA
    LANGUAGE LAST LATERAL LAZY LE LEADING LEAVE LEFT LET LIKE LIMIT LIST LISTEN LIVE LOAD LOCAL
    LOCATION LOCK LOCKED LOCKING LOG LOOP LOW_PRIORITY LT MACRO MANAGED MAP MATCH MATCHED MATCH_ALL
    MATCH_ANY MATCH_CONDITION MATCH_PHRASE MATCH_RECOGNIZE MATERIALIZED MAX MEASURES MEMBER MERGE
    METADATA MIN MINUS MINUTE MOD MODEL MODIFY MONTH MONTHS MOVE MSCK MULTISET NAME NAMED NAMESPACE
    NAN NATURAL NE NESTED NEW NEXT NO NOAUDIT NOCYCLE NOEXPAND NOFORCE NOLOCK NONEDITIONABLE
    NONSEQUENCED NONTEMPORAL NORMALIZED NOT NOTFOUND NOTHING NOTIFY NOTNULL NOW NOWAIT NULL NULLS
    OBJECT OF OFF OFFSET OFTEN_MISTYPED OJ OLD OMIT ON ONE ONLY OPEN OPERATOR OPTIMIZE OPTION
    OPTIONS OR ORDER ORDINALITY OUT OUTER OUTFILE OUTPUT OVER OVERLAPS OVERRIDING OVERWRITE PACKAGE
    PAGLOCK PARTITION PARTITIONED PARTITIONS PASSING PASTE PATTERN PAUSE PERCENT PERFORM PERIOD PIPE
    PIVOT PLACING POSITION POSITIONAL PRAGMA PRECISION PREPARE PRESERVE PRETTY PREWHERE PRIMARY
    PRINT PRIOR PRIVATE PROC PROCEDURE PROGRAM PROJECTION PROMPT PROPERTIES PSTDIN PSTDOUT PURGE
    QUALIFY QUERY QUICK QUIT RAISE RAISERROR RANGE READ READCOMMITTED READPAST READUNCOMMITTED
    REASSIGN RECONFIGURE RECORDREADER RECORDWRITER RECOVER RECURSIVE REDUCE REFRESH REGEXP REINDEX
    REJECT RELEASE RELOAD REMOTE REMOVE RENAME REORG REPAIR REPEAT REPEATABLE REPLACE RESET RESIGNAL
    RESPECT RESTORE RESTRICT RESULTSET RESUME RETURN RETURNING RETURNS REVERT REVOKE RIGHT RLIKE
    ROLLBACK ROLLUP ROUTINE ROW ROWCOUNT ROWLOCK ROWS ROWTYPE RULE RULES RUNNING SAMPLE SAVE
    SAVEPOINT SCALAR SCHEMA SCN SCROLL SEARCH SEARCH_PATH SECOND SECURE SECURITY SEED SEGMENTED SEL
    SELECT SELF SEMI SEND SEPARATOR SEQUENCE SEQUENCED SERDEPROPERTIES SESSION SET SETS SETTINGS
    SHARE SHOW SIBLINGS SIGNAL SIGNED SIMILAR SKIP SLICE SNAPSHOT SOME SORT SOUNDS SOURCE SPATIAL
    SQL SQLSTATE SQL_BIG_RESULT SQL_BUFFER_RESULT SQL_CACHE SQL_CALC_FOUND_ROWS SQL_NO_CACHE
    SQL_SMALL_RESULT START STATEMENT STATIC STATISTICS STDIN STDOUT STEP STOP STORE STORED
    STRAIGHT_JOIN STREAM STREAMING STRICT STRIP STRUCT SUBMIT SUBMULTISET SUBPARTITION SUBSET
    SUBTYPE SUMMARIZE SUPPLEMENTAL SWAP SWITCH SYMMETRIC SYNC SYNONYM SYSTEM SYSTEM_TIME
    SYSTEM_VERSION TABLE TABLES TABLESAMPLE TABLET TABLOCK TABLOCKX TAG TASK TBLPROPERTIES TEMP
    TEMPORARY THEN THROW TIES TIME TIMESTAMP TITLE TO TOP TOTALS TRAILING TRAN TRANSACTION
    TRANSACTIONAL TRANSFORM TRANSIENT TRIGGER TRIM TRUE TRUNCATE TRY TTL TYPE UNCACHE UNDROP UNION
    UNIONTYPE UNIQUE UNKNOWN UNLISTEN UNLOAD UNLOCK UNLOGGED UNPIVOT UNSEGMENTED UNSET UNSIGNED
    UNTIL UPD UPDATE UPDLOCK UPSERT UR USE USING UUID VACUUM VALUE VALUES VAR VARIABLE VARIADIC
    VARYING VERSION VERSIONS VIEW VIRTUAL VOLATILE VOLUME WAIT WAITFOR WATERMARK WEEK WELLFORMED
    WHEN WHERE WHILE WINDOW WITH WITHIN WITHOUT WORK XA XLOCK XML XMLNAMESPACES XOR XSINIL YEAR
    YEARS ZEROFILL ZONE
}

static BY_ENDS: LazyLock<FxHashMap<u64, Keyword>> = LazyLock::new(|| {
    let by_ends: FxHashMap<_, _> =
        KEYWORDS.iter().map(|(name, it)| (ends(name.as_bytes()), *it)).collect();
    assert_eq!(by_ends.len(), KEYWORDS.len(), "two keywords have the same ends");
    by_ends
});

/// A word's length and its first and last four letters, without their case, in one number.
fn ends(word: &[u8]) -> u64 {
    let letters = match (word.first_chunk(), word.last_chunk()) {
        (Some(first), Some(last)) => {
            u64::from(u32::from_le_bytes(*first)) << 32 | u64::from(u32::from_le_bytes(*last))
        }
        _ => word.iter().fold(0, |letters, byte| letters << 8 | u64::from(*byte)),
    };
    (letters | 0x2020_2020_2020_2020).wrapping_add(word.len() as u64)
}

impl Keyword {
    pub fn find(word: &[u8]) -> Keyword {
        let found = BY_ENDS.get(&ends(word)).copied();
        found.filter(|it| it.name().as_bytes().eq_ignore_ascii_case(word)).unwrap_or(NONE)
    }

    pub fn name(self) -> &'static str {
        KEYWORDS[self as usize].0
    }

    /// Never an alias without AS, and a column only where nothing else fits.
    pub fn is_reserved(self) -> bool {
        matches!(
            self,
            ALL | AND
                | AS
                | ASC
                | BETWEEN
                | BY
                | CASE
                | CREATE
                | CROSS
                | DESC
                | DISTINCT
                | ELSE
                | END
                | EXCEPT
                | EXISTS
                | FOR
                | FROM
                | FULL
                | GROUP
                | HAVING
                | IN
                | INNER
                | INTERSECT
                | INTO
                | IS
                | JOIN
                | LATERAL
                | LEFT
                | LIKE
                | NATURAL
                | NOT
                | NULL
                | ON
                | OR
                | ORDER
                | OUTER
                | RIGHT
                | SELECT
                | TABLE
                | THEN
                | UNION
                | USING
                | VALUES
                | WHEN
                | WHERE
                | WITH
        )
    }

    /// Starts a clause or a statement where an alias could stand, yet is a name in some dialect.
    pub fn may_start_clause(self) -> bool {
        matches!(
            self,
            AT | BEFORE
                | BULK
                | CHANGES
                | CLUSTER
                | COMMENT
                | CONNECT
                | DEFINE
                | DEFINITION
                | DISTRIBUTE
                | DISTRIBUTED
                | DO
                | ELSEIF
                | ELSIF
                | EMIT
                | FETCH
                | FORCE
                | FORMAT
                | IGNORE
                | INDEXED
                | LIMIT
                | LOCK
                | LOG
                | LOOP
                | MATCH_CONDITION
                | MATCH_RECOGNIZE
                | MEASURES
                | MINUS
                | MODEL
                | OFFSET
                | ONE
                | OPTION
                | OUTPUT
                | PARTITION
                | PATTERN
                | PIVOT
                | PREWHERE
                | PRIMARY
                | QUALIFY
                | RETURNING
                | SAMPLE
                | SET
                | SETTINGS
                | SORT
                | START
                | STRAIGHT_JOIN
                | TABLESAMPLE
                | UNPIVOT
                | UNTIL
                | WINDOW
                | AFTER
                | DIMENSION
                | CLOSE
                | PRINT
                | DEALLOCATE
                | RAISERROR
                | GOTO
                | ROLLBACK
                | WAITFOR
                | RULES
                | KEYS
                | APPLY
                | MAP
                | REDUCE
                | SEGMENTED
                | UNSEGMENTED
        ) || self.starts_statement()
    }

    /// Starts a statement, and no declaration.
    pub fn starts_statement(self) -> bool {
        matches!(
            self,
            ALTER
                | BEGIN
                | CALL
                | COMMIT
                | CREATE
                | DECLARE
                | DELETE
                | DROP
                | EXEC
                | EXECUTE
                | GRANT
                | IF
                | INSERT
                | LOAD
                | MERGE
                | PROMPT
                | OPEN
                | FETCH
                | LOOP
                | REPEAT
                | FOR
                | RETURN
                | SELECT
                | SET
                | SHOW
                | TRUNCATE
                | UPDATE
                | USE
                | WHILE
                | WITH
        )
    }

    /// Starts a statement that moves no data between tables.
    pub fn is_harmless(self) -> bool {
        matches!(
            self,
            ABORT
                | ADD
                | ADMIN
                | ANALYSE
                | ANALYZE
                | ASSERT
                | ATTACH
                | AUDIT
                | BACKUP
                | BEGIN
                | BREAK
                | BT
                | BUILD
                | CANCEL
                | CHECK
                | CHECKPOINT
                | CHECKSUM
                | CLEAR
                | CLOSE
                | CLUSTER
                | COLLECT
                | COMMENT
                | COMMIT
                | COMPUTE
                | CONNECT
                | CONTINUE
                | CONVERT
                | DBCC
                | DEALLOCATE
                | DENY
                | DETACH
                | DISABLE
                | DISCARD
                | DISCONNECT
                | DO
                | ENABLE
                | ET
                | EXIT
                | FLASHBACK
                | FLUSH
                | FSCK
                | GET
                | GOTO
                | GRANT
                | HANDLER
                | INSTALL
                | INVALIDATE
                | ITERATE
                | KILL
                | LEAVE
                | LIST
                | LISTEN
                | LOCK
                | MOVE
                | MSCK
                | NOAUDIT
                | NOTIFY
                | OPTIMIZE
                | PAUSE
                | PIPE
                | PRAGMA
                | PRINT
                | PURGE
                | QUIT
                | RAISE
                | RAISERROR
                | REASSIGN
                | RECONFIGURE
                | RECOVER
                | REFRESH
                | REINDEX
                | RELEASE
                | RELOAD
                | REORG
                | REPAIR
                | RESET
                | RESIGNAL
                | RESTORE
                | RESUME
                | REVERT
                | REVOKE
                | ROLLBACK
                | SAVE
                | SAVEPOINT
                | SECURITY
                | SIGNAL
                | START
                | STOP
                | AWAIT
                | DIAGNOSTIC
                | SEND
                | SYNC
                | XA
                | SUBMIT
                | SUMMARIZE
                | REMOVE
                | SYSTEM
                | THROW
                | UNCACHE
                | UNDROP
                | UNLISTEN
                | UNLOCK
                | UNSET
                | VACUUM
                | WAITFOR
        )
    }

    /// Shown as a keyword in the editor. Words that are common as column names are not.
    pub fn is_coloured(self) -> bool {
        self.is_reserved()
            || self.starts_statement()
            || matches!(
                self,
                CLUSTER
                    | COMMENT
                    | CONNECT
                    | CURSOR
                    | DEFAULT
                    | DISTRIBUTE
                    | ELSIF
                    | EXCEPTION
                    | EXTERNAL
                    | FALSE
                    | FETCH
                    | FUNCTION
                    | IMMEDIATE
                    | INTERVAL
                    | LIMIT
                    | LOOP
                    | MATCHED
                    | MATERIALIZED
                    | MINUS
                    | OF
                    | OPEN
                    | OVER
                    | OVERWRITE
                    | PARTITION
                    | PARTITIONED
                    | PIVOT
                    | PRIMARY
                    | PROCEDURE
                    | QUALIFY
                    | RECURSIVE
                    | REPLACE
                    | RETURNING
                    | ROWS
                    | SEMI
                    | STORED
                    | TEMP
                    | TEMPORARY
                    | TRIGGER
                    | TRUE
                    | UNPIVOT
                    | VIEW
                    | WATERMARK
                    | WINDOW
            )
    }
}
