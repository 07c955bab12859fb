-- name: owners_among
-- No row: there is no such role. A superuser counts as a member of every role.
SELECT pg_has_role(current_user, relowner, 'USAGE'), pg_has_role(pg_roles.oid, relowner, 'MEMBER'),
       quote_ident(rolname), quote_ident(current_database()), relnamespace::regnamespace::text
FROM pg_roles, pg_class WHERE rolname::text = $1 AND pg_class.oid = 'verdicts'::regclass;

-- name: let_in
GRANT CONNECT ON DATABASE {database} TO {role};
GRANT USAGE ON SCHEMA {schema} TO {role};

-- name: take_rights
REVOKE ALL ON {table} FROM {role};

-- name: add_rights
GRANT {rights} ON {table} TO {role};

-- name: workers
-- The roles that were granted the rights to record a verdict and to move the marks.
SELECT grantee::regrole::text FROM pg_class, aclexplode(relacl)
WHERE (oid, privilege_type) IN (('verdicts'::regclass, 'INSERT'), ('partitions'::regclass, 'UPDATE'))
  AND grantee NOT IN (0, relowner)
GROUP BY grantee HAVING count(DISTINCT oid) = 2;

-- name: missing
SELECT DISTINCT privilege || ' on ' || relation
FROM unnest($2::text[], $3::text[], $4::text[]) AS needed (relation, privilege, attribute)
WHERE NOT CASE WHEN attribute IS NULL
    THEN has_table_privilege(coalesce($1, current_user), relation, privilege)
    ELSE has_column_privilege(coalesce($1, current_user), relation, attribute, privilege)
END
UNION ALL
SELECT 'USAGE on the schema ' || relnamespace::regnamespace FROM pg_class
WHERE oid = 'verdicts'::regclass
  AND NOT has_schema_privilege(coalesce($1, current_user), relnamespace, 'USAGE')
UNION ALL
SELECT 'CONNECT on the database'
WHERE NOT has_database_privilege(coalesce($1, current_user), current_database(), 'CONNECT')
ORDER BY 1;
