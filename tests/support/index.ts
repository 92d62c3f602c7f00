export * from './cli';
export type { Admin, Database, DatabaseServer, Engine, Row, ServerOptions } from './database';
export * from './mysql';
export * from './paths';
export * from './ports';
export * from './postgres';
export * from './processes';
export * from './sshd';
export * from './waiting';
